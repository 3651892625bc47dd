using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Entrain;

namespace Everything.Tests
{
    internal static class Play
    {
        /// <summary>Plays one match, and returns the report.</summary>
        public static string Run(string url)
        {
            using Client client = Client.Connect(url);
            Stats walking = default;
            bool asked = false, answered = false, finished = false;
            for (int frame = 0; ; frame++)
            {
                client.SetInput(new Input { DX = (sbyte)((frame / 20 % 3) - 1), DY = 1, Jump = frame % 30 == 0 });
                try
                {
                    client.Update();
                }
                catch (EntrainException e) when (e.Code == Code.Ended)
                {
                    return string.Concat(Report(client, walking).Select(line => line + "\n"));
                }
                if (!asked && client.Status == Entrain.Status.Playing)
                {
                    asked = true;
                    client.Send(new Echo { Kinds = Sample.Kinds });
                }
                foreach (Event e in client.Events.Items())
                {
                    answered |= e.Is(out Echoed echoed) && echoed.Same && e.Cause == client.Player;
                }
                if (answered && !finished && client.View.Clock >= 120)
                {
                    (finished, walking) = (true, client.Stats);
                    client.Send(new Finish());
                }
                Thread.Sleep(8);
            }
        }

        private static IEnumerable<string> Report(Client client, Stats walking)
        {
            yield return $"player={client.Player:D} transport={walking.Transport} mode={client.Mode:D} " +
                $"desyncs={client.Stats.Desyncs} corrections={walking.Corrections} late={walking.LateInputs}";
            yield return $"clock {client.View.Clock}";
            foreach (Entry<Walker> w in client.View.Walkers)
            {
                yield return $"walker {w.ID:D} {w.Owner:D} {(long)(double)w.Row.X} {(long)(double)w.Row.Y} {w.Row.Jumps}";
            }
            foreach (Entry<Box> b in client.View.Boxes)
            {
                yield return $"box {b.ID:D} {b.Owner:D} {b.Row.Kinds.Uint64} {b.Row.Kinds.Items.Length}";
            }
        }
    }
}
