#nullable enable

namespace Entrain.Internal
{
    using System;
    using System.Buffers;
    using System.Runtime.InteropServices;
    using System.Text;

    /// <summary>The codec of a Go string. Bytes that are not UTF-8 are read as U+FFFD.</summary>
    internal sealed class TextCodec : Codec<string>
    {
        public static readonly TextCodec Codec = new TextCodec();

        private static readonly UTF8Encoding Strict = new UTF8Encoding(false, true);

        private TextCodec()
            : base(16, true)
        {
        }

        public override void Read(ReadOnlySpan<byte> data, int at, ref string value)
        {
            ReadOnlySpan<byte> bytes = data.Slice(MemoryMarshal.Read<int>(data.Slice(at)), MemoryMarshal.Read<int>(data.Slice(at + 8)));
            if (bytes.IsEmpty)
            {
                value = "";
                return;
            }
            char[]? rented = bytes.Length > 256 ? ArrayPool<char>.Shared.Rent(bytes.Length) : null;
            Span<char> scratch = rented == null ? stackalloc char[bytes.Length] : rented;
            ReadOnlySpan<char> text = scratch.Slice(0, Encoding.UTF8.GetChars(bytes, scratch));
            if (!text.SequenceEqual(value.AsSpan()))
            {
                value = text.ToString();
            }
            if (rented != null)
            {
                ArrayPool<char>.Shared.Return(rented);
            }
        }

        public override void Write(Request request, int at, in string value, string name)
        {
            string text = value;
            if (string.IsNullOrEmpty(text))
            {
                return;
            }
            try
            {
                int first = request.Link(at, Strict.GetByteCount(text), 1, name);
                Strict.GetBytes(text.AsSpan(), request.At(first));
            }
            catch (EncoderFallbackException)
            {
                throw new EntrainException(Code.Invalid, $"entrain: {name} has half of a surrogate pair, which UTF-8 cannot hold");
            }
        }
    }
}
