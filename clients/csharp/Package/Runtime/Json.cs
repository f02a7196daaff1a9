using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Xml;
using System.Xml.Linq;

namespace Antiphon
{
    /// <summary>A JSON object. Values are null, bool, double, string, List&lt;object&gt; or Json.</summary>
    public sealed class Json : Dictionary<string, object>
    {
        public object Get(string key) => TryGetValue(key, out var value) ? value : null;
        public string Text(string key) => Get(key) as string;
        public double Number(string key) => Convert.ToDouble(Get(key), CultureInfo.InvariantCulture);
        public bool Flag(string key) => Get(key) is true;
        public Json Object(string key) => Get(key) as Json;
        public IEnumerable<Json> Objects(string key) => (Get(key) as IEnumerable ?? Array.Empty<Json>()).OfType<Json>();

        // This reader is in every .NET Standard profile, and needs no reflection.
        public static Json Parse(string text)
        {
            var bytes = Encoding.UTF8.GetBytes(text);
            using var reader = JsonReaderWriterFactory.CreateJsonReader(bytes, XmlDictionaryReaderQuotas.Max);
            return (Json)Read(XElement.Load(reader, LoadOptions.PreserveWhitespace));
        }

        public override string ToString() => Write(this);

        /// <summary>A copy with a merge patch (RFC 7386) applied.</summary>
        public Json Patched(Json patch)
        {
            var merged = new Json();
            foreach (var pair in this) merged[pair.Key] = pair.Value;
            foreach (var pair in patch)
            {
                if (pair.Value == null) merged.Remove(pair.Key);
                else merged[pair.Key] = pair.Value is Json part ? (Object(pair.Key) ?? new Json()).Patched(part) : pair.Value;
            }
            return merged;
        }

        static object Read(XElement element)
        {
            switch ((string)element.Attribute("type"))
            {
                case "null": return null;
                case "boolean": return element.Value == "true";
                case "number": return double.Parse(element.Value, CultureInfo.InvariantCulture);
                case "array": return element.Elements().Select(Read).ToList();
                case "object":
                    var json = new Json();
                    if (element.Attribute("__type") is XAttribute hint) json["__type"] = hint.Value;
                    foreach (var child in element.Elements())
                        json[(string)child.Attribute("item") ?? child.Name.LocalName] = Read(child);
                    return json;
                default: return element.Value;
            }
        }

        static string Write(object value) => value switch
        {
            null => "null",
            bool flag => flag ? "true" : "false",
            string text => $"\"{string.Concat(text.Select(Escaped))}\"",
            Enum name => Write(name.ToString()),
            IDictionary map => $"{{{string.Join(",", map.Keys.Cast<object>().Select(key => $"{Write(key.ToString())}:{Write(map[key])}"))}}}",
            IEnumerable items => $"[{string.Join(",", items.Cast<object>().Select(Write))}]",
            IConvertible number when !(number is char || number is DateTime) => number.ToString(CultureInfo.InvariantCulture),
            _ => throw new ArgumentException($"A {value.GetType()} is not JSON. Use a Json, a list, a number or a string."),
        };

        static string Escaped(char letter) =>
            letter < ' ' || letter == '"' || letter == '\\' ? $"\\u{(int)letter:x4}" : letter.ToString();
    }
}
