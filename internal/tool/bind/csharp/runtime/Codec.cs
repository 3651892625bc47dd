#nullable enable

namespace Entrain.Internal
{
    using System;
    using System.Runtime.InteropServices;

    /// <summary>Converts between a T and its layout in the library, as Go's package flat defines it.</summary>
    internal abstract class Codec<T>
    {
        protected Codec(int size, bool hasTail)
        {
            Size = size;
            HasTail = hasTail;
        }

        /// <summary>The bytes that it takes, without its tail.</summary>
        public int Size { get; }

        /// <summary>Whether it holds a string or a slice.</summary>
        public bool HasTail { get; }

        /// <summary>Whether C# lays it out in the same way.</summary>
        public virtual bool IsPlain => false;

        /// <summary>Reads from a place in a value. It keeps the strings that are the same, and the arrays that are as long.</summary>
        public abstract void Read(ReadOnlySpan<byte> data, int at, ref T value);

        /// <summary>Writes to a place that holds zeros. Null counts as Go's zero value, and an error uses the name.</summary>
        public abstract void Write(Request request, int at, in T value, string name);

        public virtual void ReadEach(ReadOnlySpan<byte> data, int at, Span<T> values)
        {
            for (int i = 0; i < values.Length; i++)
            {
                Read(data, at + (i * Size), ref values[i]);
            }
        }

        public virtual void WriteEach(Request request, int at, Span<T> values, string name)
        {
            for (int i = 0; i < values.Length; i++)
            {
                Write(request, at + (i * Size), values[i], name);
            }
        }
    }

    /// <summary>The codec of a number, or of a struct of numbers: it copies.</summary>
    internal sealed class Plain<T> : Codec<T> where T : unmanaged
    {
        public static readonly Plain<T> Codec = new Plain<T>();

        private Plain()
            : base(MemoryMarshal.AsBytes(new ReadOnlySpan<T>(new T[1])).Length, false)
        {
        }

        public override bool IsPlain => true;

        public override void Read(ReadOnlySpan<byte> data, int at, ref T value) => value = MemoryMarshal.Read<T>(data.Slice(at));

        public override void Write(Request request, int at, in T value, string name) => request.Put(at, value);

        public override void ReadEach(ReadOnlySpan<byte> data, int at, Span<T> values) =>
            data.Slice(at, values.Length * Size).CopyTo(MemoryMarshal.AsBytes(values));

        public override void WriteEach(Request request, int at, Span<T> values, string name) =>
            MemoryMarshal.AsBytes(values).CopyTo(request.At(at));
    }
}
