#nullable enable

namespace Entrain
{
    using System;

    /// <summary>The end of a match, or the failure of one call. <see cref="Code"/> tells which, and Message says all that is known.</summary>
    public sealed class EntrainException : Exception
    {
        internal EntrainException(Code code, string message, string? reason = null)
            : base(message)
        {
            Code = code;
            Reason = reason ?? message;
        }

        /// <summary>The kind of error.</summary>
        public Code Code { get; }

        /// <summary>
        /// The part that was written for the player: why the server refused or kicked them, or what differs
        /// between two builds. For any other error it is the message.
        /// </summary>
        public string Reason { get; }
    }
}
