using System;
using System.Collections.Generic;
using System.Linq;
using Entrain;
using static Everything.Tests.Check;

namespace Everything.Tests
{
    /// <summary>Checks that the bindings use their memory again, and that this mixes nothing up.</summary>
    internal static class Storage
    {
        public static void Run()
        {
            SteadyFramesAllocateNothing();
            RowsComeAndGo();
        }

        private static void SteadyFramesAllocateNothing()
        {
            using var match = new Match(new Local { Bots = 50 }, new Options { HistoryMs = 1000 });
            var input = new Input { DX = 1, Stick = { Buttons = new bool[2] } };
            var echo = new Echo { Kinds = Sample.Kinds };
            BusyFrames(match, input, echo);
            long before = GC.GetAllocatedBytesForCurrentThread();
            int echoes = BusyFrames(match, input, echo);
            Equal((GC.GetAllocatedBytesForCurrentThread() - before, echoes), (0, 10));
        }

        /// <summary>Uses all of a client for 500 frames, and returns the number of echoes.</summary>
        private static int BusyFrames(Match match, Input input, in Echo echo)
        {
            Client client = match.Client;
            int echoes = 0;
            for (int frame = 0; frame < 500; frame++)
            {
                input.Jump = frame % 50 == 20;
                client.SetInput(input);
                if (frame % 50 == 0)
                {
                    client.Send(echo);
                }
                match.Frame();
                foreach (ID id in client.View.Boxes.Added.Items())
                {
                    client.Send(new Drop { Box = id });
                }
                foreach (Event e in client.Events.Items())
                {
                    echoes += e.Is(out Echoed echoed) && echoed.Same ? 1 : 0;
                }
                Read(client);
            }
            return echoes;
        }

        private static void Read(Client client)
        {
            int rows = 0;
            foreach ((ID id, Walker walker) in client.View.Walkers)
            {
                rows += client.View.Walkers[id].X == walker.X ? 1 : 0;
            }
            foreach (Entry<Walker> own in client.View.Walkers.Owned(client.Player))
            {
                rows += own.Row.Gold == 50 ? 1 : 0;
            }
            That(rows == 52 && client.Stats.Frames > 0 && client.Room.Length == 0, "a row or the stats are missing");
            That(client.Pending().Length <= 2 && client.ViewAt(client.Tick - 20) != null, "commands pile up, or the past is missing");
        }

        // Going back in time adds rows in the middle of a table.
        private static void RowsComeAndGo()
        {
            using var match = new Match(new Local { Mode = Mode.Delayed }, new Options { HistoryMs = 60_000 });
            var random = new Random(1);
            var boxes = new SortedSet<int>();
            var ids = new List<ID>(); // of every box so far
            var past = new List<(double Tick, int[] Boxes)>();
            for (int round = 0, count = 0; round < 30; round++)
            {
                foreach (int n in boxes.Where(_ => random.Next(3) == 0).ToArray())
                {
                    boxes.Remove(n);
                    match.Client.Send(new Drop { Box = ids[n] });
                }
                for (int end = count + random.Next(8); count < end; count++)
                {
                    boxes.Add(count);
                    match.Client.Send(new Echo { Kinds = { Ints = Label(count) } });
                }
                match.Run(100);
                ids.AddRange(match.View.Boxes.IDs.ToArray().Except(ids).ToArray());
                Holds(match.View, boxes, ids);
                past.Add((match.Client.Tick - 10, boxes.ToArray()));
            }
            foreach ((double tick, int[] want) in past.OrderBy(_ => random.Next()))
            {
                Holds(match.Client.ViewAt(tick)!, want, ids);
            }
        }

        private static long[] Label(int n) => Enumerable.Repeat((long)n, 1 + (n % 2)).ToArray();

        private static void Holds(World world, IEnumerable<int> boxes, List<ID> ids) =>
            Equal(world.Boxes.Select(b => (b.ID, b.Owner, b.Row.Kinds.Ints)), boxes.Select(n => (ids[n], (Player)1, Label(n))));
    }
}
