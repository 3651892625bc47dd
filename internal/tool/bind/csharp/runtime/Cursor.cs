#nullable enable

namespace Entrain.Internal
{
    using System;
    using System.Runtime.InteropServices;

    /// <summary>Walks the sections of a reply.</summary>
    internal ref struct Cursor
    {
        private ReadOnlySpan<byte> rest;
        private ReadOnlySpan<byte> body;
        private HeaderRecord header;

        public Cursor(ReadOnlySpan<byte> reply)
        {
            rest = reply;
            body = default;
            header = default;
        }

        public readonly Section Section => header.Section;

        public readonly int Index => header.Index;

        public readonly ReadOnlySpan<byte> Body => body;

        /// <summary>Rounds a size up to a multiple of 8.</summary>
        public static int Padded(int size) => (size + 7) & ~7;

        /// <summary>Cuts some values off the front of some bytes.</summary>
        public static ReadOnlySpan<T> Take<T>(ref ReadOnlySpan<byte> bytes, int count) where T : unmanaged
        {
            ReadOnlySpan<T> values = MemoryMarshal.Cast<byte, T>(bytes).Slice(0, count);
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
