using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Entrain;
using static Everything.Tests.Check;

namespace Everything.Tests
{
    /// <summary>Checks all that crosses, in each mode.</summary>
    internal static class Tour
    {
        private static readonly ID[] NoRows = Array.Empty<ID>();

        public static void Run()
        {
            Constants();
            Numbers();
            foreach (Mode mode in new[] { Mode.Predicted, Mode.Delayed, Mode.Lockstep, Mode.Rollback })
            {
                var local = new Local { Mode = mode, Name = "Zoë", Setup = Encoding.UTF8.GetBytes("hi") };
                using var match = new Match(local, new Options { HistoryMs = 2000 });
                Joining(match, mode);
                Walking(match);
                Boxes(match);
                History(match);
                Travelling(match);
                Ending(match);
            }
            Retraction();
            Bots();
        }

        private static void Constants()
        {
            Equal((Rules.Speed, Rules.Gravity, Rules.Friendly, Rules.Half.Raw), (2, -9.5, true, 1L << 31));
            Equal((Rules.AllBits, Rules.FarthestX, Rules.Motto), (ulong.MaxValue, long.MinValue, "say \"héllo\"\n\\ ??/ ${x} {y} */"));
            Equal((Client.GameName, Client.GameVersion, Client.TickRate), ("everything", "1", 60));
        }

        private static void Numbers()
        {
            Num low = (Num)(-1.25), high = 2;
            Equal(((low + high).Raw, (-low).Raw, (double)low, (float)low), (3L << 30, 5L << 30, -1.25, -1.25f));
            Equal((low == high, low != high, low > high, low >= high, low <= high, low < high), (false, true, false, false, true, true));
            Equal(new[] { high, low, high }.Distinct().OrderBy(n => n).Select(n => n.ToString()), "-1.25 2".Split(' '));
            Equal((Num.FromRaw(1).ToString(), ((Num)(-2147483648.0)).Raw), ("0.0000000002", long.MinValue));
            Equal((((Num)0.1).Raw, ((Num)(-0.1)).Raw), (429496729L, -429496729L));
            Throws<OverflowException>("2147483648 is outside the range", () => _ = (Num)2147483648.0);
            Throws<OverflowException>("NaN", () => _ = (Num)double.NaN);
        }

        private static void Joining(Match match, Mode mode)
        {
            (Client client, World view, Walker walker) = (match.Client, match.View, match.Walker);
            Equal((client.Mode, client.Player, client.Progress, client.Room, client.Waiting.Length), (mode, (Player)1, 1, "", 0));
            Equal((view.Banner, view.Shaft.Floors, view.Shaft.Lifts[(ID)1]), ("welcome, Zoë", 12, new Lift { X = 3, Y = 4 }));
            Equal((client.Setup.ToArray(), view.Level), (new byte[] { 104, 105 }, new Level { Name = "hi", Heights = new[] { 104, 105 } }));
            Equal(view.Spare, new Level { Name = "", Heights = Array.Empty<int>() });
            bool revealed = mode is Mode.Lockstep or Mode.Rollback;
            Equal((walker.Gold, walker.Shade, walker.Lift, walker.Luck, view.Seed), (50, 0.5f, (ID)1, revealed ? 7 : 0, revealed ? 99 : 0));
            Equal((view.Walkers.TryGet((ID)5, out _), view.Walkers.Owner((ID)5), view.Shaft.Lifts.Owner((ID)1)), (false, Player.None, Player.None));
            Throws<KeyNotFoundException>("the table of Walker has no row 5", () => _ = view.Walkers[(ID)5]);
        }

        private static void Walking(Match match)
        {
            Client client = match.Client;
            var stick = new Stick { Tilt = (Num)(-1.25), Target = (ID)((1UL << 63) + 5), Slot = 65535, Buttons = new[] { false, true } };
            var jumps = new List<(Event Event, object? Value)>();
            for (int frame = 0; frame < 200; frame++)
            {
                client.SetInput(new Input { Jump = frame % 50 == 0 }); // each press is over before the update
                client.SetInput(new Input { DX = (sbyte)(frame % 40 < 30 ? 100 : -1), Aim = 90.2f, Stick = stick });
                match.Frame();
                match.Collect(jumps);
            }
            Equal((match.Walker.Stick, match.Walker.Facing, match.Walker.Y), (stick, 90, 0));
            client.SetInput(default);
            match.Run(50);
            That(match.Walker.X >= 100 && match.Walker.X <= 140, $"120 ticks, three of four to the right, led to {match.Walker.X}");
            Equal((match.Walker.Stick.Slot, match.Walker.Jumps), (0, 4));
            Equal(jumps.Select(e => (e.Value, e.Event.Cause)), Enumerable.Range(1, 4).Select(n => ((object?)new Jumped { Count = n }, (Player)1)));
            Equal(jumps.Select(e => e.Event.ID).Distinct().Count(), 4);
            That(jumps.All(e => e.Event.Tick > 0 && e.Event.Tick < client.Tick), "an event is from another time");
            Stats stats = client.Stats;
            Equal((stats.Corrections, stats.Desyncs, stats.Transport, stats.Snapshots > 20), (0, 0, "local", true));
        }

        private static (ID[] Added, ID[] Changed, ID[] Removed) News(Table<Box> t) => (t.Added.ToArray(), t.Changed.ToArray(), t.Removed.ToArray());

        /// <summary>Returns the box that an Echo adds.</summary>
        private static ID Echo(Match match, Kinds kinds, bool same)
        {
            Client client = match.Client;
            client.Send(new Echo { Kinds = kinds });
            Equal(client.Pending().ToArray().Select(c => c.Is(out Echo e) && !c.Is(out Drop _) ? e.Kinds.Text : null), new[] { kinds.Text ?? "" });
            var added = new List<ID>();
            var events = new List<(Event Event, object? Value)>();
            for (int frame = 0; frame < 50; frame++)
            {
                match.Frame();
                match.Collect(events);
                added.AddRange(News(match.View.Boxes).Added);
            }
            Equal(events.Single().Value, new Echoed { Kinds = Sample.Kinds, Same = same });
            Equal((client.Pending().Length, News(match.View.Boxes)), (0, (NoRows, NoRows, NoRows)));
            return added.Single();
        }

        private static void Boxes(Match match)
        {
            Table<Box> table = match.View.Boxes;
            ID first = Echo(match, new Kinds { Text = "first" }, false);
            ID middle = Echo(match, Sample.Kinds, true);
            ID last = Echo(match, new Kinds { Items = new Item[] { new() { Name = "last" } }, Grid = new[] { null!, new short[] { 1, 2, 3 } } }, false);
            Equal((table[middle], table.Owner(middle), table.Count), (new Box { Kinds = Sample.Kinds }, (Player)1, 3));

            match.Client.Send(new Bump { Box = middle, By = 9 });
            match.Until(() => table[middle].Bumps > 0);
            Equal((table[middle], News(table)), (new Box { Kinds = Sample.Kinds, Bumps = 9 }, (NoRows, new[] { middle }, NoRows)));
            match.Client.Send(new Drop { Box = middle });
            match.Until(() => table.Count == 2);
            Equal((News(table), table.IndexOf(middle), table.IDs.ToArray()), ((NoRows, NoRows, new[] { middle }), -1, new[] { first, last }));
            Kinds a = table.Rows.Items()[0].Kinds, b = table.Rows.Items()[1].Kinds;
            Equal((a.Text, a.Items, a.Grid[1]), ("first", Array.Empty<Item>(), new short[3]));
            Equal((b.Text, b.Items, b.Grid), ("", new Item[] { new() { Name = "last" } }, new[] { new short[3], new short[] { 1, 2, 3 } }));
        }

        private static void History(Match match)
        {
            Client client = match.Client;
            double before = Math.Floor(client.Tick);
            match.Run(100);
            Equal(client.ViewAt(before + 18)?.Boxes.Count, 2);
            That(Math.Abs(client.ViewAt(before)!.Clock - before) <= 3 && client.View.Clock > before + 40, "the past is not apart from the view");
            Equal((client.ViewAt(1), client.ViewAt(client.Tick + 100), client.ViewAt(double.NaN)), (null, null, null));
        }

        private static void Travelling(Match match)
        {
            Client client = match.Client;
            client.Send(new Travel { Setup = "cave" });
            match.Until(() => client.LevelChanged);
            Equal((Encoding.UTF8.GetString(client.Setup), client.View.Spare.Name), ("cave", "spare"));
            Equal(client.View.Level.Heights, new[] { 99, 97, 118, 101 });
            match.Until(() => client.Status == Entrain.Status.Playing && client.View.Boxes.Count == 2 && !client.LevelChanged);
        }

        private static void Ending(Match match)
        {
            Client client = match.Client;
            client.Send(new Finish());
            Fails(Code.Ended, "", () => match.Run(1000));
            Equal((client.Status, match.Walker.Done, client.Stats.Frames > 500), (Entrain.Status.Closed, true, true));
            Fails(Code.Ended, "", () => client.Send(new Guess()));
            Fails(Code.Ended, "", match.Frame);
        }

        private static void Retraction()
        {
            using var match = new Match();
            match.Client.Send(new Guess());
            match.Until(() => match.Client.Events.Length > 0);
            Event shown = match.Client.Events.Items()[0];
            Equal(shown.Value, new Imagined { Number = 42 });
            match.Until(() => match.Client.Retracted.Length > 0);
            Equal(match.Client.Retracted.ToArray().Select(e => (e.ID, e.Value)).Single(), (shown.ID, new Imagined { Number = 42 }));
            Throws<InvalidOperationException>("kept too long", () => shown.Is(out Imagined _));
        }

        private static void Bots()
        {
            using var match = new Match(new Local { Bots = 3000, Mode = Mode.Lockstep }); // whose rows do not fit the first buffer
            Equal((match.View.Walkers.Count, match.View.Walkers.Count(w => w.Row.X < -10), match.Walker.X), (3001, 3000, 0));
        }
    }
}
