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
        /// What to tell the player, such as why the server refused or kicked them. Where nothing was written
        /// for them, it is the message.
        /// </summary>
        public string Reason { get; }
    }
}
