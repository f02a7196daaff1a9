// A stand-in for the few parts of Unity that the component uses.
using System;

namespace UnityEngine
{
    public class Object
    {
        public static implicit operator bool(Object each) => each != null;
    }

    public class MonoBehaviour : Object
    {
        public T GetComponent<T>() where T : new() => new T();
    }

    public class RequireComponent : Attribute { public RequireComponent(Type type) { } }

    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }

    public class AudioClip : Object
    {
        public int samples = 32000, channels = 1;
        public static AudioClip Create(string name, int length, int channels, int rate, bool stream) => new AudioClip();
        public void SetData(float[] data, int offset) { }
        public void GetData(float[] data, int offset) { }
    }

    public class AudioSource
    {
        public AudioClip clip;
        public bool loop;
        public void Play() { }
    }

    public static class AudioSettings { public static int outputSampleRate = 24000; }

    public static class Microphone
    {
        public static string[] devices = { "one" };
        public static int Starts;
        public static AudioClip Start(string name, bool loop, int seconds, int rate) { Starts++; return new AudioClip(); }
        public static int GetPosition(string name) => 0;
        public static void End(string name) { }
    }

    public class Mesh { public int GetBlendShapeIndex(string name) => -1; }

    public class SkinnedMeshRenderer : Object
    {
        public Mesh sharedMesh;
        public float GetBlendShapeWeight(int shape) => 0;
        public void SetBlendShapeWeight(int shape, float weight) { }
    }

    public static class Mathf { public static float MoveTowards(float from, float to, float step) => to; }

    public static class Time { public static float deltaTime = 0.02f; }
}

namespace UnityEngine.Events
{
    public class UnityEvent<T>
    {
        public Action<T> Listener;
        public void Invoke(T value) => Listener?.Invoke(value);
    }

    public class UnityEvent<T, U> { public void Invoke(T one, U other) { } }
}
