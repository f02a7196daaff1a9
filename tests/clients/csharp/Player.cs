// A game loop that orders by voice, loses its socket, and orders again. It prints what happened.
using System.Diagnostics;
using System.Runtime.InteropServices;
using Antiphon;

var mainThread = Environment.CurrentManagedThreadId;
var speech = new Queue<float>(MemoryMarshal.Cast<byte, float>(File.ReadAllBytes(args[1])).ToArray());
var call = new Call(new CallOptions { Url = new Uri(args[0]), Agent = "tavern", EchoCancellation = true });
var (gold, replies, sound, closed) = (12, 0, 0, false);
var shapes = new HashSet<string>();

void Tell(string what, object detail) => Console.WriteLine(new Json
{
    ["what"] = what, ["detail"] = detail, ["on main thread"] = Environment.CurrentManagedThreadId == mainThread,
});

call.On("sell", action =>
{
    Tell("sold", action.Args.Text("item"));
    return new ActionResult { Patch = new Json { ["gold"] = gold -= 3, ["a \"note\""] = "é\n😀" } };
});
call.Ready += ready => Tell("ready", new object[] { ready.Resumed, ready.State.Number("gold"), ready.State.Text("a \"note\"") });
call.Reconnecting += () => call.SendText("Some bread, please.");
call.ReplyDone += done =>
{
    Tell("reply", done.Status);
    if (++replies == 2) call.Dispose();
};
call.Error += error => Tell("error", error.Message);
call.Closed += error => closed = true;
call.ConnectAsync().Wait();

var (clock, microphone, speaker) = (Stopwatch.StartNew(), new float[320], new float[480]);
for (var frame = 1; !closed && clock.Elapsed.TotalSeconds < 90; frame++)
{
    for (var i = 0; i < microphone.Length; i++) microphone[i] = speech.TryDequeue(out var sample) ? sample : 0;
    call.SendMicrophone(microphone);
    call.Playback.Read(speaker);
    sound += speaker.Count(sample => Math.Abs(sample) > 0.01);
    shapes.Add(call.Playback.Viseme);
    call.Update();
    Thread.Sleep((int)Math.Max(0, frame * 20 - clock.ElapsedMilliseconds));
}
Tell("played", new object[] { closed, sound > 12000, shapes.Count > 5 });
