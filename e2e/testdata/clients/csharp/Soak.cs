using System;
using System.Diagnostics;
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
        private static readonly bool IsMono = Type.GetType("Mono.Runtime") != null;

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

        // .NET signals only a thread in managed code, but the signal may arrive once that has entered Go, even for the
        // first time. That is too rare to wait for, so this sends the same signal all the while.
        private static void OnNewThread()
        {
            const int dotnetSignal = 34;
            int target = 0;
            var thread = new Thread(() =>
            {
                Volatile.Write(ref target, gettid());
                Client.PlayLocally(new Local { Bots = 3000 }).Dispose(); // a long first call
                Faults.Panic(Mode.Predicted);
                Volatile.Write(ref target, 0);
            });
            thread.Start();
            for (int sent = 0; sent < 2000 && thread.IsAlive && !IsMono; Thread.SpinWait(400))
            {
                int id = Volatile.Read(ref target);
                sent += id != 0 && tgkill(getpid(), id, dotnetSignal) == 0 ? 1 : 0;
            }
            thread.Join();
        }

        [DllImport("libc")]
        private static extern int getpid();

        [DllImport("libc")]
        private static extern int gettid();

        [DllImport("libc")]
        private static extern int tgkill(int process, int thread, int signal);

        // The finalizer closes the client.
        private static void PlayLocally() => Equal(new Match(new Local { Bots = 100 }).View.Walkers.Count(w => w.Row.X < 0), 100);

        private void PlayOnline() => That(Play.Run(url + "?new").Contains(" desyncs=0 ", StringComparison.Ordinal), "there was a desync");
    }
}
