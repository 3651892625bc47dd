#nullable enable

namespace Entrain
{
    using Entrain.Internal;

    /// <summary>
    /// A command that was sent. Its value, and any array in that, is valid until Pending is called again.
    /// After that, asking for the value throws InvalidOperationException.
    /// </summary>
    public readonly struct Command
    {
        private readonly Message message;

        internal Command(Message message) => this.message = message;

        /// <summary>The value in a box, for a switch on its type. Unlike <see cref="Is"/>, this allocates.</summary>
        public object? Value => message.Box();

        /// <summary>Reports whether the command is a T, and if so gives its value.</summary>
        public bool Is<T>(out T value) => message.Is(out value);
    }
}
