using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Antiphon
{
    /// <summary>The replies' sound, between the socket and the engine's audio thread.</summary>
    public sealed class Playback
    {
        const int MaxSeconds = 30; // for a game that has stopped reading

        readonly Queue<float> samples = new Queue<float>();
        readonly List<(double EndMs, string Shape)> visemes = new List<(double, string)>();
        long played; // below zero while the end of the reply before is still playing
        string replyId, character, characterBefore;
        bool paused;

        public int Rate { get; }

        internal Playback(int rate) => Rate = rate;

        /// <summary>The mouth shape of the sound that was read last.</summary>
        public string Viseme
        {
            get
            {
                lock (samples)
                {
                    if (paused || samples.Count == 0 || played < 0) return "sil";
                    var ms = played * 1000.0 / Rate;
                    return visemes.Find(each => ms < each.EndMs).Shape ?? "sil";
                }
            }
        }

        /// <summary>Whose sound is next. Null is the agent itself.</summary>
        public string Character
        {
            get { lock (samples) return played < 0 ? characterBefore : character; }
        }

        /// <summary>Fills the buffer with mono samples, then silence. Returns how many were sound.
        /// With <paramref name="isOwn"/>, the sound of any other character is left for another reader.</summary>
        public int Read(Span<float> buffer, Predicate<string> isOwn = null)
        {
            lock (samples)
            {
                var ready = isOwn == null || played >= 0 ? samples.Count : Math.Min(samples.Count, (int)-played);
                var count = paused || isOwn?.Invoke(Character) == false ? 0 : Math.Min(buffer.Length, ready);
                for (var i = 0; i < count; i++) buffer[i] = samples.Dequeue();
                buffer.Slice(count).Clear();
                played += count;
                return count;
            }
        }

        internal (string ReplyId, double Ms) Position
        {
            get { lock (samples) return (replyId, Math.Max(0, played) * 1000.0 / Rate); }
        }

        internal void Add(byte[] pcm)
        {
            lock (samples)
            {
                foreach (var level in MemoryMarshal.Cast<byte, short>(pcm)) samples.Enqueue(level / 32768f);
                for (; samples.Count > MaxSeconds * Rate; played++) samples.Dequeue();
            }
        }

        // On the socket's thread, so that an interruption does not wait for the game's next frame.
        internal void Follow(Json message)
        {
            lock (samples)
            {
                switch (message.Text("type"))
                {
                    case "reply.started":
                        (replyId, played, paused) = (message.Text("reply_id"), -samples.Count, false);
                        (characterBefore, character) = (character, message.Text("character"));
                        visemes.Clear();
                        break;
                    case "reply.timing":
                        foreach (var each in message.Objects("visemes")) visemes.Add((each.Number("end_ms"), each.Text("viseme")));
                        break;
                    case "reply.paused": paused = true; break;
                    case "reply.resumed": paused = false; break;
                    case "reply.done" when message.Text("status") != "interrupted": replyId = null; break;
                    case "reply.done":
                    case "reconnecting":
                    case "close":
                        (replyId, paused) = (null, false);
                        samples.Clear();
                        break;
                }
            }
        }
    }
}
