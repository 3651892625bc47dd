using System;
using System.Text;
using Entrain;
using static Everything.Tests.Check;

namespace Everything.Tests
{
    /// <summary>Checks that each mistake is an exception that names its cause.</summary>
    internal static class Faults
    {
        public static void Run()
        {
            WrongValues();
            WrongOpenings();
            Disposed();
            Panic(Mode.Predicted);
            Panic(Mode.Delayed);
        }

        public static void Panic(Mode mode)
        {
            using var match = new Match(new Local { Mode = mode });
            match.Client.Send(new Crash());
            Fails(Code.Rules, "crashed on purpose", () => match.Run(100));
        }

        private static void WrongValues()
        {
            using var match = new Match();
            Client client = match.Client;
            Action Echo(Kinds kinds) => () => client.Send(new Echo { Kinds = kinds });
            Fails(Code.Invalid, "Stick.Buttons has an array of 3 elements", () => client.SetInput(new Input { Stick = { Buttons = new bool[3] } }));
            Fails(Code.Invalid, "Kinds.Floats has an array of 2 elements, where the rules have one of 3", Echo(new Kinds { Floats = new float[2] }));
            Fails(Code.Invalid, "Kinds.Text has half of a surrogate pair", Echo(new Kinds { Text = "\ud83d" }));
            Fails(Code.Invalid, "Kinds.Text is \"xxx", Echo(new Kinds { Text = new string('x', 33) }));
            Fails(Code.Invalid, "Kinds.Bytes is length 1048576", Echo(new Kinds { Bytes = new byte[1 << 20] }));
            Fails(Code.Invalid, "By is 10", () => client.Send(new Bump { Box = (ID)1, By = 10 }));
            Fails(Code.Invalid, "the time is -1", () => client.Update(-1));
            Fails(Code.Invalid, "the time is NaN", () => client.Update(double.NaN));
            match.Run(50);
            Equal((client.Status, match.View.Boxes.Count), (Entrain.Status.Playing, 0));
            Fails(Code.Busy, "", () =>
            {
                for (int i = 0; i < 10_000; i++)
                {
                    client.Send(new Guess());
                }
            });
        }

        private static void WrongOpenings()
        {
            Fails(Code.Rules, "there is no such level", () => Client.PlayLocally(new Local { Setup = Encoding.UTF8.GetBytes("void") }));
            Fails(Code.Invalid, "-1 bots", () => Client.PlayLocally(new Local { Bots = -1 }));
            Fails(Code.Invalid, "Mode", () => Client.PlayLocally(new Local { Mode = (Mode)9 }));
            Fails(Code.Invalid, "the history is -5 ms", () => Client.PlayLocally(default, new Options { HistoryMs = -5 }));
            Fails(Code.Invalid, "URL is null or empty", () => Client.Connect(default(Server)));
        }

        private static void Disposed()
        {
            var match = new Match();
            match.Dispose();
            match.Dispose();
            Throws<ObjectDisposedException>("was disposed", match.Frame);
            Throws<ObjectDisposedException>("was disposed", () => match.Client.Send(new Guess()));
            Throws<ObjectDisposedException>("was disposed", () => _ = match.Client.Stats);
            Equal((match.Client.Status, match.Walker.Gold), (Entrain.Status.Closed, 50));
        }
    }
}
