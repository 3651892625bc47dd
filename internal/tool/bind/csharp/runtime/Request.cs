#nullable enable

namespace Entrain.Internal
{
    using System;
    using System.Runtime.InteropServices;

    /// <summary>A list of sections under construction. A place counts from the start of the value that is being added.</summary>
    internal sealed class Request
    {
        private const int HeaderSize = 8;
        private const int MaxSize = 1 << 30;

        private byte[] buffer = new byte[256];
        private int start;

        public byte[] Buffer => buffer;

        public int Length { get; private set; }

        public void Clear() => Length = 0;

        /// <summary>Adds a section that holds a value, which an error calls by a name.</summary>
        public void Add<T>(Section section, int index, Codec<T> codec, in T value, string name)
        {
            start = Extend(HeaderSize + codec.Size, name) + HeaderSize;
            codec.Write(this, 0, value, name);
            Put(-HeaderSize, new HeaderRecord { Size = (uint)(Length - start), Section = section, Index = (ushort)index });
        }

        /// <summary>Returns the bytes from a place on, until the request next grows.</summary>
        public Span<byte> At(int at) => buffer.AsSpan(start + at);

        public void Put<T>(int at, T value) where T : unmanaged => MemoryMarshal.Cast<byte, T>(At(at))[0] = value;

        /// <summary>Makes room in the tail for the elements of the string or slice at a place, and returns theirs.</summary>
        public int Link(int at, int count, int elementSize, string name)
        {
            int first = Extend((long)count * elementSize, name) - start;
            Put<long>(at, first);
            Put<long>(at + 8, count);
            return first;
        }

        // Appends zeros after padding, and returns where they begin.
        private int Extend(long size, string name)
        {
            int first = Cursor.Padded(Length);
            if (size > MaxSize - first)
            {
                throw new EntrainException(Code.Invalid, $"entrain: {name} takes over 1 GiB");
            }
            int end = first + (int)size;
            Storage.Reserve(ref buffer, end);
            Array.Clear(buffer, Length, end - Length);
            Length = end;
            return first;
        }
    }
}
