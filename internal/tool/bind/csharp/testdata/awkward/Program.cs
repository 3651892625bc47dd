using System;
using System.Linq;

namespace Awkward
{
    /// <summary>Sends a command of each type, and prints the events and rows that come of them.</summary>
    internal static class Program
    {
        private static void Main()
        {
            using EntrainClient client = EntrainClient.PlayLocally();
            client.SetInput(new Input { Global = true });
            for (int frame = 0; frame < 200; frame++)
            {
                client.Update(10 * frame);
                if (frame == 100)
                {
                    SendEach(client);
                }
                Array.ForEach(client.Events.ToArray(), e => Console.WriteLine(Show(e.Value)));
            }
            Console.WriteLine(string.Join("; ", client.View.Mirror.Mirror.Select(entry => Show(entry.Row))));
        }

        private static void SendEach(EntrainClient client)
        {
            client.Send(new Send { Value = -2 });
            client.Send(new Route { Value = new[] { Colour.Crimson, Colour.ToString_ } });
            client.Send(Colour.Red);
            client.Send(new Padded { On = true, Wide = 8, Inner = { Long = -3, Short = true }, Last = 9 });
            client.Send(EntrainRules.Letter);
        }

        private static string Show(object? value) => value switch
        {
            Send send => $"send {send.Value}",
            Route route => $"route {route.Value[0]:D} {route.Value[1]:D}",
            Colour colour => $"colour {colour:D}",
            Padded p => $"padded {p.On} {p.Wide} {p.Inner.Long} {p.Inner.Short} {p.Last}",
            _ => $"{value?.GetType().Name} {value}",
        };
    }
}
