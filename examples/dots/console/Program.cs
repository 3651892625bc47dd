// A console client of dots in C#. It walks to the right for three seconds, and prints where every dot is.
//
//     entrain bind --target csharp .. -o bindings
//     dotnet run -- http://localhost:8080/

using System;
using System.Threading;
using Dots;
using Entrain;

try
{
    using Client client = Client.Connect(args.Length > 0 ? args[0] : "http://localhost:8080/");
    for (int frame = 0; frame < 180; Thread.Sleep(16))
    {
        client.SetInput(new Input { DX = 1 });
        client.Update();
        if (client.Status == Status.Playing && ++frame % 30 == 0)
        {
            foreach (Entry<Dot> dot in client.View.Dots)
            {
                string name = dot.Owner == client.Player ? "you" : $"player {dot.Owner}";
                Console.WriteLine($"{name} at {dot.Row.X:F0}, {dot.Row.Y:F0}");
            }
        }
    }
    return 0;
}
catch (EntrainException e)
{
    Console.Error.WriteLine($"{e.Code}: {e.Reason}");
    return 1;
}
