using System;
using System.Runtime.InteropServices;

namespace Everything.Tests
{
    internal static class Spans
    {
        /// <summary>Returns the same memory as a span that can be indexed on Debian's Mono too.</summary>
        public static Span<T> Items<T>(this ReadOnlySpan<T> span) => MemoryMarshal.CreateSpan(ref MemoryMarshal.GetReference(span), span.Length);
    }
}
