// The C# client of the game bound, which bind.go describes.

using System;
using System.Diagnostics;
using System.Threading;
using Entrain;

namespace Bound.Bench
{
    internal static class Program
    {
        private static void Main(string[] args)
        {
            using Client client = Client.Connect(args[0]);
            long positions = 0, voxels = 0;
            while (client.Status != Status.Closed)
            {
                Thread.Sleep(16);
                long start = Stopwatch.GetTimestamp();
                try
                {
                    client.Update();
                }
                catch (EntrainException e) when (e.Code == Code.Ended)
                {
                }
                positions = Positions(client.View);
                Console.WriteLine((Stopwatch.GetTimestamp() - start) * 1_000_000_000 / Stopwatch.Frequency);
            }
            foreach (Chunk chunk in client.View.Chunks.Rows)
            {
                Array.ForEach(chunk.Voxels, voxel => voxels += voxel);
            }
            Console.WriteLine($"{positions} {voxels}");
        }

        private static long Positions(World view)
        {
            long sum = 0;
            foreach (ref readonly Mote mote in view.Motes.Rows)
            {
                sum += mote.X + mote.Y;
            }
            foreach (ref readonly Glider glider in view.Gliders.Rows)
            {
                sum += glider.X + glider.Y;
            }
            return sum;
        }
    }
}
