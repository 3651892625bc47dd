#nullable enable

namespace Entrain
{
    using Entrain.Internal;

    /// <summary>
    /// A message from the rules to the screen. Its value, and any array in that, is valid until the next Update.
    /// After that, asking for the value throws InvalidOperationException.
    /// </summary>
    public readonly struct Event
    {
        private readonly Message message;

        internal Event(in EventRecord record, Message message)
        {
            ID = record.ID;
            Tick = record.Tick;
            Cause = record.Cause;
            this.message = message;
        }

        /// <summary>The same on every machine, and in a retraction.</summary>
        public ulong ID { get; }

        /// <summary>The tick in which it happened.</summary>
        public long Tick { get; }

        /// <summary>The player that the rules gave as its cause.</summary>
        public Player Cause { get; }

        /// <summary>The value in a box, for a switch on its type. Unlike <see cref="Is"/>, this allocates.</summary>
        public object? Value => message.Box();

        /// <summary>Reports whether the event is a T, and if so gives its value.</summary>
        public bool Is<T>(out T value) => message.Is(out value);
    }
}
