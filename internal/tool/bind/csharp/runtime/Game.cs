#nullable enable

namespace Entrain.Internal
{
    using System;

    /// <summary>What a game's generated code tells the runtime.</summary>
    internal sealed class Game<TWorld, TInput>
    {
        public Game(EntryPoint entry, ulong build, Codec<TInput> input, Func<Mirror, TWorld> newWorld, Func<Messages> newMessages)
        {
            Entry = entry;
            Build = build;
            Input = input;
            NewWorld = newWorld;
            NewMessages = newMessages;
        }

        public EntryPoint Entry { get; }

        public ulong Build { get; }

        public Codec<TInput> Input { get; }

        public Func<Mirror, TWorld> NewWorld { get; }

        public Func<Messages> NewMessages { get; }
    }
}
