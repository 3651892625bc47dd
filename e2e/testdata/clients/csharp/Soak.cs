using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using Entrain;
using static Everything.Tests.Check;

namespace Everything.Tests
{
    /// <summary>
    /// Forces collections, which stop threads with a signal, while the library loads and while old and new threads use it.
    /// Both runtimes fault on purpose meanwhile.
    /// </summary>
    internal sealed class Soak
    {
        private readonly Stopwatch clock = Stopwatch.StartNew();
        private readonly string url;
        private readonly double seconds;

        public Soak(string url, double seconds) => (this.url, this.seconds) = (url, seconds);

        /// <summary>Repeats each activity on a thread of its own, and returns how often.</summary>
        public string Run()
        {
            Action[] activities = { Collect, Compute, FaultInHost, FaultInGo, OnNewThread, PlayLocally, PlayOnline };
            int[] rounds = new int[activities.Length];
            Thread[] threads = activities.Select((activity, i) => new Thread(() => rounds[i] = Repeat(activity))).ToArray();
            Array.ForEach(threads, thread => thread.Start());
            Array.ForEach(threads, thread => thread.Join());
            return string.Join(" ", activities.Zip(rounds, (activity, n) => $"{activity.Method.Name}={n}"));
        }

        private int Repeat(Action activity)
        {
            int rounds = 0;
            do
            {
                activity();
                rounds++;
            }
            while (clock.Elapsed.TotalSeconds < seconds);
            return rounds;
        }

        private static void Collect()
        {
            GC.Collect();
            Thread.Sleep(1); // lets the others run
        }

        // A thread that is busy in managed code can be stopped only by the signal.
        private static void Compute()
        {
            long[] squares = new long[1000];
            for (int i = 0; i < 1_000_000; i++)
            {
                squares[i % 1000] += (long)i * i;
            }
            Equal(squares.Sum(), 333_332_833_333_500_000);
        }

        private static void FaultInHost()
        {
            Throws<NullReferenceException>("", () => Divide(null!));
            Throws<DivideByZeroException>("", () => Divide(new int[1]));
            string blocked = File.ReadLines("/proc/thread-self/status").First(line => line.StartsWith("SigBlk:", StringComparison.Ordinal));
            const ulong sigterm = 1 << 14;
            That((ulong.Parse(blocked.AsSpan(7), NumberStyles.HexNumber, null) & sigterm) == 0, "a fault has left " + blocked);
            Thread.Sleep(1);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private static int Divide(int[] divisor) => 7 / divisor[0];

        private static void FaultInGo()
        {
            const int open = 1;
            Equal(entrain_call(open, 0, new IntPtr(8), 16, new byte[64], 64), -(int)Code.Internal);
            Thread.Sleep(1);
        }

        [DllImport("entrain_everything")]
        private static extern int entrain_call(int call, int handle, IntPtr request, int requestSize, byte[] reply, int replySize);

        private static void OnNewThread()
        {
            var thread = new Thread(() =>
            {
                Compute(); // so that a signal may be on its way as the thread first enters Go
                Faults.Panic(Mode.Predicted);
            });
            thread.Start();
            thread.Join();
        }

        // The finalizer closes the client.
        private static void PlayLocally() => Equal(new Match(new Local { Bots = 100 }).View.Walkers.Count(w => w.Row.X < 0), 100);

        private void PlayOnline() => That(Play.Run(url + "?new").Contains(" desyncs=0 ", StringComparison.Ordinal), "there was a desync");
    }
}
