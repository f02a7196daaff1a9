// Two components in a game loop like Unity's, set up by a script that starts after them.
using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Reflection;
using System.Threading;
using System.Threading.Tasks;
using Antiphon;

var loop = new Loop();
SynchronizationContext.SetSynchronizationContext(loop);
var (mainThread, tokensOnMainThread, ready) = (Environment.CurrentManagedThreadId, 0, 0);
var characters = new[] { new AntiphonCharacter(), new AntiphonCharacter() };

void Each(string method)
{
    foreach (var each in characters)
        typeof(AntiphonCharacter).GetMethod(method, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(each, null);
}

Each("Start");
foreach (var each in characters)
{
    each.url = args[0];
    each.Call.Ready += _ => ready++;
    each.failed.Listener = Console.Error.WriteLine;
    each.Token = () =>
    {
        tokensOnMainThread += Environment.CurrentManagedThreadId == mainThread ? 1 : 0;
        return Task.FromResult("key");
    };
}
for (var frame = 0; frame < 1000 && ready < 2; frame++)
{
    while (loop.Posted.TryDequeue(out var work)) work();
    Each("Update");
    Thread.Sleep(20);
}
characters[1].Listen();
Console.WriteLine(new Json
{
    ["ready"] = ready,
    ["tokens on the main thread"] = tokensOnMainThread,
    ["microphones"] = UnityEngine.Microphone.Starts,
    ["listening"] = characters.Select(each => (object)each.IsListening).ToArray(),
});

class Loop : SynchronizationContext
{
    public readonly ConcurrentQueue<Action> Posted = new ConcurrentQueue<Action>();
    public override void Post(SendOrPostCallback work, object state) => Posted.Enqueue(() => work(state));
}
