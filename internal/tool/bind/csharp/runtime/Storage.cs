#nullable enable

namespace Entrain.Internal
{
    using System;

    internal static class Storage
    {
        /// <summary>Makes an array at least as long as a length, and keeps its elements.</summary>
        public static void Reserve<T>(ref T[] array, int length)
        {
            if (array.Length < length)
            {
                Array.Resize(ref array, Math.Max(length, 2 * array.Length));
            }
        }
    }

    /// <summary>A list that keeps its old elements when it is cleared, so that the arrays in them are used again.</summary>
    internal sealed class Growing<T>
    {
        private T[] items = new T[4];
        private int count;

        public Span<T> Span => new Span<T>(items, 0, count);

        public void Clear() => count = 0;

        /// <summary>Returns a new last element, to be overwritten.</summary>
        public ref T Add()
        {
            Storage.Reserve(ref items, count + 1);
            return ref items[count++];
        }
    }
}
