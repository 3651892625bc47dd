#nullable enable

namespace Entrain.Internal
{
    using System;
    using System.Runtime.InteropServices;

    /// <summary>
    /// Walks the sections of a reply. Here and wherever the runtime indexes a span it is a writable one,
    /// since the indexer of ReadOnlySpan cannot be called on Debian's Mono.
    /// </summary>
    internal ref struct Cursor
    {
        private Span<byte> rest;
        private Span<byte> body;
        private HeaderRecord header;

        public Cursor(Span<byte> reply)
        {
            rest = reply;
            body = default;
            header = default;
        }

        public readonly Section Section => header.Section;

        public readonly int Index => header.Index;

        public readonly Span<byte> Body => body;

        /// <summary>Rounds a size up to a multiple of 8.</summary>
        public static int Padded(int size) => (size + 7) & ~7;

        /// <summary>Cuts some values off the front of some bytes.</summary>
        public static Span<T> Take<T>(ref Span<byte> bytes, int count) where T : unmanaged
        {
            Span<T> values = MemoryMarshal.Cast<byte, T>(bytes).Slice(0, count);
            bytes = bytes.Slice(MemoryMarshal.AsBytes(values).Length);
            return values;
        }

        /// <summary>Moves to the next section, if there is one.</summary>
        public bool Next()
        {
            if (rest.IsEmpty)
            {
                return false;
            }
            header = Take<HeaderRecord>(ref rest, 1)[0];
            body = rest.Slice(0, (int)header.Size);
            rest = rest.Slice(Padded(body.Length));
            return true;
        }

        /// <summary>Moves to the next section of a kind, if there is one.</summary>
        public bool Find(Section section)
        {
            while (Next())
            {
                if (Section == section)
                {
                    return true;
                }
            }
            return false;
        }
    }
}
