using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

namespace Antiphon
{
    public sealed class CallOptions
    {
        public Uri Url = new Uri("ws://127.0.0.1:8000/v1/talk");
        /// <summary>Asked again for each reconnection, on the thread that connected if that has a context, as Unity's has.</summary>
        public Func<Task<string>> Token;
        /// <summary>A name, or a definition as a <see cref="Json"/>.</summary>
        public object Agent;
        public Json State;
        public string Player;
        /// <summary>An IANA name such as "Asia/Tokyo", for "tomorrow at seven". By default the server's.</summary>
        public string TimeZone;
        public int MicrophoneRate = 16000, MicrophoneChannels = 1, PlaybackRate = 24000;
        public bool PushToTalk, EchoCancellation;
        public TimeSpan Reconnect = TimeSpan.FromSeconds(300);
        /// <summary>Any other fields of `session.start`.</summary>
        public Json More = new Json();

        internal Json Start() => new Json
        {
            ["type"] = "session.start",
            ["agent"] = Agent,
            ["player"] = Player,
            ["time_zone"] = TimeZone,
            ["audio_in"] = new Json { ["rate"] = MicrophoneRate, ["channels"] = MicrophoneChannels },
            ["audio_out"] = new Json { ["rate"] = PlaybackRate },
            ["turn_detection"] = PushToTalk ? "manual" : "auto",
            ["echo_cancellation"] = EchoCancellation,
        }.Patched(More);
    }

    /// <summary>One conversation. Events and action handlers run inside <see cref="Update"/>.</summary>
    public sealed class Call : IDisposable
    {
        const int ReportEveryMs = 200;
        const int MaxWaitingEvents = 10000; // beyond this only those that end something are kept

        public event Action<Ready> Ready;
        public event Action<Transcript> Transcript;
        public event Action<ReplyStarted> ReplyStarted;
        public event Action<ReplyText> ReplyText;
        public event Action<ReplyDone> ReplyDone;
        /// <summary>The caller took this action back. Reverse it, and say so with <see cref="Answer"/>.</summary>
        public event Action<GameAction> Undone;
        /// <summary>The agent's `set` or your backend changed the state. Apply it to your copy.</summary>
        public event Action<StatePatched> StatePatched;
        public event Action<TopicHeard> TopicHeard;
        public event Action<CallException> Error;
        public event Action Reconnecting;
        /// <summary>With null, if <see cref="Dispose"/> did it.</summary>
        public event Action<CallException> Closed;
        /// <summary>Every event, those above too.</summary>
        public event Action<ServerEvent> Received;

        readonly Link link;
        readonly ConcurrentQueue<Json> events = new ConcurrentQueue<Json>();
        readonly Dictionary<string, Func<GameAction, Task<ActionResult>>> handlers = new Dictionary<string, Func<GameAction, Task<ActionResult>>>();
        readonly short[] frame;
        int filled;
        (string ReplyId, double Ms) reported;

        public Playback Playback { get; }

        public Call(CallOptions options)
        {
            Playback = new Playback(options.PlaybackRate);
            frame = new short[options.MicrophoneRate / 50 * options.MicrophoneChannels];
            link = new Link(options, Arrive, Playback.Add);
        }

        /// <summary>Throws a <see cref="CallException"/> if the server refuses or cannot be reached.</summary>
        public Task ConnectAsync() => link.Open();

        public void On(string action, Func<GameAction, ActionResult> handler) => OnAsync(action, asked => Task.FromResult(handler(asked)));

        public void OnAsync(string action, Func<GameAction, Task<ActionResult>> handler) => handlers[action] = handler;

        /// <summary>Interleaved samples from -1 to 1, in pieces of any length, from any thread.</summary>
        public void SendMicrophone(ReadOnlySpan<float> samples)
        {
            lock (frame)
            {
                foreach (var sample in samples)
                {
                    frame[filled++] = (short)(Math.Clamp(sample, -1f, 1f) * 32767);
                    if (filled == frame.Length) FlushMicrophone();
                }
            }
        }

        /// <summary>Ends a push-to-talk turn.</summary>
        public void Commit()
        {
            lock (frame) FlushMicrophone();
            Send("turn.commit");
        }

        public void SendText(string text) => Send("text", new Json { ["text"] = text });

        /// <summary>In a scene: these characters talk among themselves, for this many replies.</summary>
        public void Converse(string[] characters, string topic, int turns = 4) =>
            Send("event", new Json { ["mode"] = "converse", ["characters"] = characters, ["text"] = topic, ["turns"] = turns });

        /// <summary>For an undo, or an action that has no handler.</summary>
        public void Answer(GameAction action, ActionResult done) =>
            Send("action.result", new Json { ["id"] = action.Id, ["ok"] = done.Ok, ["result"] = done.Result, ["patch"] = done.Patch });

        public void PatchState(Json patch) => Send("state.patch", new Json { ["patch"] = patch });

        public void Send(string type, Json fields = null) => link.Send((fields ?? new Json()).Patched(new Json { ["type"] = type }));

        /// <summary>Call it once a frame, on the main thread.</summary>
        public void Update()
        {
            while (events.TryDequeue(out var message)) Raise(message);
            var (replyId, ms) = Playback.Position;
            if (replyId == null || (replyId == reported.ReplyId && ms - reported.Ms < ReportEveryMs)) return;
            reported = (replyId, ms);
            Send("playback", new Json { ["reply_id"] = replyId, ["ms"] = ms });
        }

        public void Dispose() => link.End();

        void FlushMicrophone()
        {
            link.SendAudio(MemoryMarshal.AsBytes(frame.AsSpan(0, filled)).ToArray());
            filled = 0;
        }

        void Arrive(Json message)
        {
            Playback.Follow(message);
            if (events.Count < MaxWaitingEvents || message.Text("type") is "action" or "action.undo" or "state.patched" or "topic" or "close") events.Enqueue(message);
        }

        void Raise(Json message)
        {
            T As<T>() where T : ServerEvent, new() => new T { Fields = message };
            CallException Failure() => new CallException(message.Text("code"), message.Text("message"));
            switch (message.Text("type"))
            {
                case "session.ready": Ready?.Invoke(As<Ready>()); break;
                case "transcript": Transcript?.Invoke(As<Transcript>()); break;
                case "reply.started": ReplyStarted?.Invoke(As<ReplyStarted>()); break;
                case "reply.text": ReplyText?.Invoke(As<ReplyText>()); break;
                case "reply.done": ReplyDone?.Invoke(As<ReplyDone>()); break;
                case "action": _ = Act(As<GameAction>()); break;
                case "action.undo": Undone?.Invoke(As<GameAction>()); break;
                case "topic": TopicHeard?.Invoke(As<TopicHeard>()); break;
                case "state.patched": StatePatched?.Invoke(As<StatePatched>()); break;
                case "error": Error?.Invoke(Failure()); break;
                case "reconnecting": Reconnecting?.Invoke(); break;
                case "close": Closed?.Invoke(message.Text("code") == null ? null : Failure()); break;
            }
            Received?.Invoke(As<ServerEvent>());
        }

        async Task Act(GameAction action)
        {
            // Without a handler the game may answer it from `Received`.
            if (!handlers.TryGetValue(action.Name, out var handler)) return;
            try { Answer(action, await handler(action) ?? new ActionResult()); }
            catch (Exception error)
            {
                Answer(action, new ActionResult { Ok = false });
                events.Enqueue(new Json { ["type"] = "error", ["code"] = "handler_failed", ["message"] = $"{action.Name}: {error}" });
            }
        }
    }
}
