#nullable enable

namespace Entrain.Internal
{
    using System;
    using System.Runtime.InteropServices;

    /// <summary>The codec of a Go array.</summary>
    internal sealed class ArrayCodec<T> : Codec<T[]>
    {
        private readonly Codec<T> element;
        private readonly int length;

        public ArrayCodec(Codec<T> element, int length)
            : base(element.Size * length, element.HasTail)
        {
            this.element = element;
            this.length = length;
        }

        public override void Read(ReadOnlySpan<byte> data, int at, ref T[] value) => element.ReadEach(data, at, value ??= new T[length]);

        public override void Write(Request request, int at, in T[] value, string name)
        {
            T[]? elements = value;
            if (elements != null && elements.Length != length)
            {
                throw new EntrainException(Code.Invalid, $"entrain: {name} has an array of {elements.Length} elements, where the rules have one of {length}");
            }
            element.WriteEach(request, at, elements, name);
        }
    }

    /// <summary>The codec of a Go slice.</summary>
    internal sealed class SliceCodec<T> : Codec<T[]>
    {
        private readonly Codec<T> element;

        public SliceCodec(Codec<T> element)
            : base(16, true) => this.element = element;

        public override void Read(ReadOnlySpan<byte> data, int at, ref T[] value)
        {
            int count = MemoryMarshal.Read<int>(data.Slice(at + 8));
            if (value == null || value.Length != count)
            {
                value = count == 0 ? Array.Empty<T>() : new T[count];
            }
            element.ReadEach(data, MemoryMarshal.Read<int>(data.Slice(at)), value);
        }

        public override void Write(Request request, int at, in T[] value, string name)
        {
            Span<T> elements = value;
            element.WriteEach(request, request.Link(at, elements.Length, element.Size, name), elements, name);
        }
    }
}
