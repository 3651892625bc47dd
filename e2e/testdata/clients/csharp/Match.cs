using System;
using System.Collections.Generic;
using System.Linq;
using Entrain;

namespace Everything.Tests
{
    /// <summary>A local match, on a clock of its own.</summary>
    internal sealed class Match : IDisposable
    {
        private double nowMs;

        public Match(Local local = default, Options options = default)
        {
            Client = Client.PlayLocally(local, options);
            Until(() => Client.Status == Entrain.Status.Playing && View.Walkers.Count > 0);
            Run(50);
        }

        public Client Client { get; }

        public World View => Client.View;

        public Walker Walker => View.Walkers.Owned(Client.Player).Single().Row;

        /// <summary>Runs a frame of 10 ms.</summary>
        public void Frame() => Client.Update(nowMs += 10);

        public void Run(int frames)
        {
            for (int i = 0; i < frames; i++)
            {
                Frame();
            }
        }

        public void Until(Func<bool> done)
        {
            for (int i = 0; !done(); i++)
            {
                Check.That(i < 1000, "it has not happened in ten seconds");
                Frame();
            }
        }

        /// <summary>Adds the last frame's events to a list.</summary>
        public void Collect(List<(Event Event, object? Value)> events) => events.AddRange(Client.Events.ToArray().Select(e => (e, e.Value)));

        public void Dispose() => Client.Dispose();
    }
}
