using System;
using System.Globalization;

namespace Everything.Tests
{
    /// <summary>The C# client of everything. bind_rig_test.go describes the commands tour, play and lobby.</summary>
    internal static class Program
    {
        private static void Main(string[] args)
        {
            switch (args[0])
            {
                case "play":
                    Console.Write(Play.Run(args[1]));
                    return;
                case "sit":
                    Console.Write(Visit.Sit(args[1], args[2]));
                    return;
                case "tour":
                    Tour.Run();
                    Faults.Run();
                    Storage.Run();
                    break;
                case "visit":
                    Visit.Run(args[1]);
                    break;
                case "lobby":
                    Visit.Queue(args[1]);
                    Visit.Tickets(args[1], args[2]);
                    break;
                case "mismatch":
                    Check.Fails(Entrain.Code.Build, "run entrain bind again", () => Client.PlayLocally());
                    break;
                case "soak":
                    Console.WriteLine(new Soak(args[1], double.Parse(args[2], CultureInfo.InvariantCulture)).Run());
                    break;
                default:
                    throw new ArgumentException("there is no command " + args[0]);
            }
            Console.WriteLine("ok");
        }
    }
}
