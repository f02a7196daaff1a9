using System;

namespace Antiphon
{
    /// <summary>A server event. <see cref="Fields"/> has all that docs/protocol.md lists for it.</summary>
    public class ServerEvent
    {
        public Json Fields { get; internal set; }
        public string Type => Fields.Text("type");
    }

    public sealed class Ready : ServerEvent
    {
        public string SessionId => Fields.Text("session_id");
        public bool Resumed => Fields.Flag("resumed");
        public Json State => Fields.Object("state");
    }

    public sealed class Transcript : ServerEvent
    {
        public string TurnId => Fields.Text("turn_id");
        public string Text => Fields.Text("text");
        public bool Final => Fields.Flag("final");
    }

    public class ReplyEvent : ServerEvent
    {
        public string ReplyId => Fields.Text("reply_id");
    }

    public sealed class ReplyStarted : ReplyEvent
    {
        public string Character => Fields.Text("character");
        public Json AgentFields => Fields.Object("fields");
    }

    public sealed class ReplyText : ReplyEvent
    {
        public string Text => Fields.Text("text");
    }

    public sealed class ReplyDone : ReplyEvent
    {
        public string Status => Fields.Text("status");
        public string Text => Fields.Text("text");
    }

    public sealed class GameAction : ReplyEvent
    {
        public string Id => Fields.Text("id");
        public string Name => Fields.Text("name");
        public Json Args => Fields.Object("args");
        public string Amends => Fields.Text("amends");
        public Json AmendedArgs => Fields.Object("amended_args");
        public string Character => Fields.Text("character");
    }

    public sealed class TopicHeard : ReplyEvent
    {
        public string Name => Fields.Text("name");
        public string Character => Fields.Text("character");
    }

    public sealed class StatePatched : ServerEvent
    {
        public Json Patch => Fields.Object("patch");
    }

    public sealed class ActionResult
    {
        public bool Ok = true;
        public object Result;
        /// <summary>What the action changed in the state.</summary>
        public Json Patch;
    }

    public sealed class CallException : Exception
    {
        public string Code { get; }

        public CallException(string code, string message, Exception cause = null) : base(message, cause) => Code = code;
    }
}
