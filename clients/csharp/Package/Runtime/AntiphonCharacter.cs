#if UNITY_2021_3_OR_NEWER
using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Threading.Tasks;
using UnityEngine;
using UnityEngine.Events;

namespace Antiphon
{
    /// <summary>A character that listens through the default microphone and speaks through its AudioSource.</summary>
    [RequireComponent(typeof(AudioSource))]
    public sealed class AntiphonCharacter : MonoBehaviour
    {
        const int MicrophoneRate = 16000, RingSeconds = 2;
        static readonly string[] Visemes = "sil PP FF TH DD kk CH SS nn RR aa E ih oh ou".Split(' ');

        // There is one microphone, and the player talks to one character at a time.
        static AudioClip microphone;
        static AntiphonCharacter listener;
        static int position;

        public string url = "ws://127.0.0.1:8000/v1/talk";
        public string agent = "tavern";
        [Tooltip("For loudspeakers that reach the microphone louder than the player does.")] public bool echoCancellation;
        [Tooltip("In a scene: the object that holds the call. This one then only plays its own character.")] public AntiphonCharacter host;
        [Tooltip("Its key under `characters`. The host plays all who have no object.")] public string character;
        public bool muted;
        public SkinnedMeshRenderer face;
        [Tooltip("Blend shapes are found by this and a viseme's name.")] public string shapePrefix = "viseme_";
        public UnityEvent<string> heard = new UnityEvent<string>(), said = new UnityEvent<string>(), failed = new UnityEvent<string>();
        [Tooltip("The action's name, and its arguments as JSON.")] public UnityEvent<string, string> acted = new UnityEvent<string, string>(), undone = new UnityEvent<string, string>();

        /// <summary>Like the url and the agent, set it by the end of your own Start. Fetch tokens from your own server.</summary>
        public Func<Task<string>> Token;
        public Call Call => host ? host.Call : own ??= Open();

        /// <summary>Whether this is the one that hears the microphone.</summary>
        public bool IsListening => listener == this;

        readonly CallOptions options = new CallOptions { MicrophoneRate = MicrophoneRate };
        readonly ConcurrentDictionary<string, AntiphonCharacter> guests = new ConcurrentDictionary<string, AntiphonCharacter>();
        Call own;
        Playback playback; // for the audio thread
        Predicate<string> isOwn;
        string speaker;
        int[] shapes = Array.Empty<int>();
        float[] mono = Array.Empty<float>();

        /// <summary>Takes the microphone from any other character. The first to start has it at first.</summary>
        public void Listen()
        {
            listener = this;
            if (microphone) return;
            if (Microphone.devices.Length > 0) microphone = Microphone.Start(null, true, RingSeconds, MicrophoneRate);
            else failed.Invoke("No microphone was found.");
            position = 0;
        }

        Call Open()
        {
            options.Token = () => Token?.Invoke() ?? Task.FromResult<string>(null);
            options.PlaybackRate = AudioSettings.outputSampleRate;
            var call = new Call(options);
            call.Transcript += turn => { if (turn.Final) heard.Invoke(turn.Text); };
            call.ReplyStarted += reply => speaker = reply.Character;
            call.ReplyText += clause => PlayedBy(speaker).said.Invoke(clause.Text);
            call.Error += error => failed.Invoke(error.Message);
            call.Closed += error => { if (error != null) failed.Invoke(error.Message); };
            call.Undone += action => PlayedBy(speaker).undone.Invoke(action.Name, action.Args.ToString());
            call.Received += each => { if (each.Type == "action") PlayedBy(speaker).acted.Invoke(each.Fields.Text("name"), each.Fields.Object("args").ToString()); };
            return call;
        }

        AntiphonCharacter PlayedBy(string name) => name != null && guests.TryGetValue(name, out var guest) ? guest : this;

        async void Start()
        {
            if (face) shapes = Visemes.Select(name => face.sharedMesh.GetBlendShapeIndex(shapePrefix + name)).ToArray();
            // The filter multiplies a clip of ones, which keeps the source's volume and its place in space.
            var source = GetComponent<AudioSource>();
            source.clip = AudioClip.Create("Antiphon", 1024, 1, AudioSettings.outputSampleRate, false);
            source.clip.SetData(Enumerable.Repeat(1f, 1024).ToArray(), 0);
            source.loop = true;
            source.Play();
            await Task.Yield(); // until every other script has started
            if (!this) return;
            var holder = host ? host : this;
            if (host) host.guests[character] = this;
            isOwn = name => ReferenceEquals(holder.PlayedBy(name), this);
            playback = Call.Playback;
            if (host) return;
            (options.Url, options.Agent, options.EchoCancellation) = (new Uri(url), agent, echoCancellation);
            try { await Call.ConnectAsync(); }
            catch (CallException error) { failed.Invoke(error.Message); }
        }

        void Update()
        {
            if (playback == null) return;
            if (!listener && !host) Listen();
            if (microphone && IsListening) ReadMicrophone();
            own?.Update();
            var viseme = isOwn(playback.Character) ? playback.Viseme : "sil";
            for (var i = 0; i < shapes.Length; i++)
            {
                if (shapes[i] < 0) continue;
                var weight = Mathf.MoveTowards(face.GetBlendShapeWeight(shapes[i]), Visemes[i] == viseme ? 100 : 0, 1500 * Time.deltaTime);
                face.SetBlendShapeWeight(shapes[i], weight);
            }
        }

        void ReadMicrophone()
        {
            var count = (Microphone.GetPosition(null) - position + microphone.samples) % microphone.samples;
            if (count == 0) return;
            var samples = new float[count * microphone.channels];
            if (!muted) microphone.GetData(samples, position); // it wraps round the clip's end
            position = (position + count) % microphone.samples;
            for (var i = 0; i < count; i++) samples[i] = samples[i * microphone.channels];
            Call.SendMicrophone(samples.AsSpan(0, count));
        }

        void OnAudioFilterRead(float[] data, int channels)
        {
            if (mono.Length != data.Length / channels) mono = new float[data.Length / channels];
            playback?.Read(mono, isOwn);
            for (var i = 0; i < data.Length; i++) data[i] *= mono[i / channels];
        }

        void OnDestroy()
        {
            if (IsListening)
            {
                if (microphone) Microphone.End(null);
                (microphone, listener) = (null, null);
            }
            if (host && character != null) host.guests.TryRemove(character, out _);
            own?.Dispose();
        }
    }
}
#endif
