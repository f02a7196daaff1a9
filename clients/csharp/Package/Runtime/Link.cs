using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Antiphon
{
    /// <summary>The socket, which resumes its call by itself when the connection drops.</summary>
    sealed class Link
    {
        const int MaxRemembered = 100; // actions, results, and messages that wait for a connection
        const int MaxUnsent = 1000; // beyond this the network has stalled, and audio is dropped
        static readonly TimeSpan PingEvery = TimeSpan.FromSeconds(10), DeadAfter = TimeSpan.FromSeconds(35);
        static readonly string[] Passing =
            { "cannot_connect", "slow_client", "not_ready", "restarting", "server_full", "storage_failed" };

        readonly CallOptions options;
        readonly Action<Json> onEvent;
        readonly Action<byte[]> onAudio;
        readonly object gate = new object();
        readonly Queue<(byte[] Data, WebSocketMessageType Kind)> unsent = new Queue<(byte[], WebSocketMessageType)>();
        readonly SemaphoreSlim hasUnsent = new SemaphoreSlim(0);
        readonly List<Json> results = new List<Json>(), unheard = new List<Json>(), waiting = new List<Json>();
        readonly List<string> actions = new List<string>();
        readonly Random random = new Random();
        TaskScheduler opener = TaskScheduler.Default; // a game's token comes from APIs of its main thread
        Json ready, state;
        double seq;
        int refs;
        volatile bool connected, ended;

        public Link(CallOptions options, Action<Json> onEvent, Action<byte[]> onAudio)
        {
            (this.options, this.onEvent, this.onAudio) = (options, onEvent, onAudio);
            state = options.State == null ? null : Json.Parse(options.State.ToString());
        }

        public async Task Open()
        {
            if (SynchronizationContext.Current != null) opener = TaskScheduler.FromCurrentSynchronizationContext();
            var socket = await Dial().ConfigureAwait(false);
            _ = Task.Run(() => Run(socket));
        }

        public void Send(Json fields)
        {
            var message = Json.Parse(fields.ToString()); // the game may change its objects later
            var type = message.Text("type");
            lock (gate)
            {
                if (type == "state.set") state = message.Object("state");
                else if (message.Object("patch") is Json patch) state = state?.Patched(patch);
                if (type == "text") message["ref"] = message.Get("ref") ?? $"client-{++refs}";
                if (connected) Enqueue(message);
                // A result's patch is in the state by now, and could only undo a later one.
                if (type == "action.result" && state != null) message.Remove("patch");
                if (type == "action.result") Remember(results, message);
                else if (type == "text") Remember(unheard, message);
                else if (!connected && type != "playback" && !(state != null && type.StartsWith("state."))) Remember(waiting, message);
            }
        }

        public void SendAudio(byte[] pcm)
        {
            lock (gate) if (connected && unsent.Count < MaxUnsent) Enqueue(pcm, WebSocketMessageType.Binary);
        }

        public void End()
        {
            Send(new Json { ["type"] = "session.end" });
            ended = true;
        }

        async Task Run(ClientWebSocket socket)
        {
            while (socket != null)
            {
                var failure = await Pump(socket).ConfigureAwait(false);
                socket = null;
                var deadline = DateTime.UtcNow + options.Reconnect;
                bool GoesOn() => !ended && Passing.Contains(failure.Code) && DateTime.UtcNow < deadline;
                if (GoesOn()) onEvent(new Json { ["type"] = "reconnecting" });
                for (var delay = 100; socket == null && GoesOn(); delay = Math.Min(2 * delay, 2000))
                {
                    await Task.Delay((int)(delay * (0.5 + random.NextDouble()))).ConfigureAwait(false);
                    try { socket = await Dial().ConfigureAwait(false); }
                    catch (CallException error) { failure = error; }
                }
                if (socket == null) onEvent(new Json { ["type"] = "close", ["code"] = ended ? null : failure.Code, ["message"] = failure.Message });
            }
        }

        async Task<ClientWebSocket> Dial()
        {
            var socket = new ClientWebSocket();
            try
            {
                using var timeout = new CancellationTokenSource(DeadAfter);
                var start = options.Start();
                start["token"] = options.Token == null ? null : await Task.Factory
                    .StartNew(options.Token, timeout.Token, TaskCreationOptions.None, opener).Unwrap().ConfigureAwait(false);
                lock (gate) start["state"] = state;
                if (ready != null) start["resume"] = new Json { ["token"] = ready["resume_token"], ["seq"] = (long)seq };
                await socket.ConnectAsync(options.Url, timeout.Token).ConfigureAwait(false);
                await socket.SendAsync(Bytes(start), WebSocketMessageType.Text, true, timeout.Token).ConfigureAwait(false);
                var first = await NextEvent(socket).ConfigureAwait(false);
                if (first.Text("type") == "error") throw new CallException(first.Text("code"), first.Text("message"));
                ready = first;
                Receive(first);
                for (var missed = first.Number("missed"); missed > 0; missed--) Receive(await NextEvent(socket).ConfigureAwait(false));
                CatchUp(start.Object("state"));
                return socket;
            }
            catch (Exception error)
            {
                socket.Dispose();
                throw error as CallException ?? new CallException("cannot_connect", $"Cannot reach {options.Url}.", error);
            }
        }

        void CatchUp(Json stateSent)
        {
            lock (gate)
            {
                unsent.Clear();
                if (state != stateSent) Enqueue(new Json { ["type"] = "state.set", ["state"] = state });
                state ??= ready.Object("state");
                if (!ready.Flag("resumed")) results.Clear();
                foreach (var message in results.Concat(waiting).Concat(unheard)) Enqueue(message);
                waiting.Clear();
                connected = true;
            }
        }

        /// <summary>Until the connection is over. Returns why.</summary>
        async Task<CallException> Pump(ClientWebSocket socket)
        {
            using var over = new CancellationTokenSource();
            var writing = Write(socket, over.Token);
            try
            {
                while (true) Receive(await NextEvent(socket).ConfigureAwait(false));
            }
            catch (Exception error)
            {
                connected = false;
                var isFinal = (int?)socket.CloseStatus is 1000 or 1008 or 1009;
                var reason = string.IsNullOrEmpty(socket.CloseStatusDescription) ? "connection_closed" : socket.CloseStatusDescription;
                over.Cancel();
                socket.Dispose();
                await Task.WhenAny(writing).ConfigureAwait(false);
                return new CallException(isFinal ? reason : "cannot_connect", $"The connection closed ({reason}).", error);
            }
        }

        async Task Write(ClientWebSocket socket, CancellationToken over)
        {
            for (var pinged = DateTime.UtcNow; ;)
            {
                await hasUnsent.WaitAsync(PingEvery, over).ConfigureAwait(false);
                (byte[] Data, WebSocketMessageType Kind) frame;
                lock (gate)
                {
                    if (DateTime.UtcNow - pinged >= PingEvery)
                    {
                        pinged = DateTime.UtcNow;
                        Enqueue(new Json { ["type"] = "ping", ["ref"] = "client-ping" });
                    }
                    if (!unsent.TryDequeue(out frame)) continue;
                }
                await socket.SendAsync(frame.Data, frame.Kind, true, over).ConfigureAwait(false);
            }
        }

        async Task<Json> NextEvent(ClientWebSocket socket)
        {
            var buffer = new byte[16 << 10];
            while (true)
            {
                using var silence = new CancellationTokenSource(DeadAfter);
                using var message = new MemoryStream();
                WebSocketReceiveResult part;
                do
                {
                    part = await socket.ReceiveAsync(new ArraySegment<byte>(buffer), silence.Token).ConfigureAwait(false);
                    if (part.MessageType == WebSocketMessageType.Close) throw new EndOfStreamException();
                    message.Write(buffer, 0, part.Count);
                } while (!part.EndOfMessage);
                if (part.MessageType == WebSocketMessageType.Text) return Json.Parse(Encoding.UTF8.GetString(message.ToArray()));
                onAudio(message.ToArray());
            }
        }

        void Receive(Json message)
        {
            var type = message.Text("type");
            seq = message.Number("seq");
            if (type == "transcript" || type == "error")
                lock (gate) unheard.RemoveAll(turn => Equals(turn["ref"], message.Get("ref")));
            if (type == "state.patched")
                lock (gate) state = state?.Patched(message.Object("patch"));
            if (type is "action" or "action.undo")
            {
                if (actions.Contains(type + message.Text("id"))) return;
                Remember(actions, type + message.Text("id"));
            }
            var isPassing = message.Flag("fatal") && Passing.Contains(message.Text("code"));
            if (!isPassing && message.Text("ref") != "client-ping") onEvent(message);
        }

        void Enqueue(Json message) => Enqueue(Bytes(message), WebSocketMessageType.Text);

        void Enqueue(byte[] data, WebSocketMessageType kind)
        {
            unsent.Enqueue((data, kind));
            hasUnsent.Release();
        }

        static byte[] Bytes(Json message) => Encoding.UTF8.GetBytes(message.ToString());

        static void Remember<T>(List<T> list, T item)
        {
            list.Add(item);
            if (list.Count > MaxRemembered) list.RemoveAt(0);
        }
    }
}
