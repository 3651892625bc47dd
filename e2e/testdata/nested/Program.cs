using System;
using System.Linq;

namespace Nested
{
    /// <summary>Plays a local match of the game nested, and prints what its view has.</summary>
    internal static class Program
    {
        private static void Main()
        {
            using Client client = Client.PlayLocally(new Entrain.Local { Setup = System.Text.Encoding.UTF8.GetBytes("mill") });
            client.SetInput(new Input { Look = true });
            for (int frame = 0; frame < 200; frame++)
            {
                client.Update(10 * frame);
            }
            World w = client.View;
            Depot[] depots = { w.Open, w.Locked, w.Hands, w.Vault, w.Pitch, w.Town.Market };
            Console.WriteLine($"{string.Concat(depots.Select(Show))}{w.Town.Name} {w.Crates.First().Row.Seen}");
        }

        private static string Show(Depot d) =>
            $"{d.Crates.Count} {d.Carts.Count} {d.Weight} {(d.Locked ? 1 : 0)}" +
            string.Concat(d.Crates.Select(entry => $" [{entry.Row.Cart} {entry.Row.Trail.Length} {entry.Row.Trail[2] / 1000}]")) + "; ";
    }
}
