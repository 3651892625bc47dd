#nullable enable

namespace Entrain.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>The values of some events or commands, kept by type so that none is boxed.</summary>
    internal sealed class Messages
    {
        private readonly Dictionary<int, IMessageList> lists = new Dictionary<int, IMessageList>();

        /// <summary>Adds the type that has an index, and returns this.</summary>
        public Messages With<T>(int index, Codec<T> codec)
        {
            lists.Add(index, new MessageList<T>(codec));
            return this;
        }

        public void Clear()
        {
            foreach (KeyValuePair<int, IMessageList> pair in lists)
            {
                pair.Value.Clear();
            }
        }

        public Message Read(int index, ReadOnlySpan<byte> value) => lists[index].Read(value);
    }

    /// <summary>One of the values of a Messages, until that is cleared.</summary>
    internal readonly struct Message
    {
        private readonly IMessageList? list;
        private readonly long serial;

        public Message(IMessageList list, long serial)
        {
            this.list = list;
            this.serial = serial;
        }

        public object? Box() => list?.Box(serial);

        public bool Is<T>(out T value)
        {
            var typed = list as MessageList<T>;
            value = typed == null ? default! : typed[serial];
            return typed != null;
        }
    }

    internal interface IMessageList
    {
        void Clear();

        Message Read(ReadOnlySpan<byte> value);

        object? Box(long serial);
    }

    /// <summary>The messages of one type. No two ever have the same serial number, so a stale one cannot pass for another.</summary>
    internal sealed class MessageList<T> : IMessageList
    {
        private readonly Codec<T> codec;
        private readonly Growing<T> values = new Growing<T>();
        private long first; // the serial number of values[0]

        public MessageList(Codec<T> codec) => this.codec = codec;

        public T this[long serial] => serial >= first
            ? values.Span[(int)(serial - first)]
            : throw new InvalidOperationException("entrain: this event or command was kept too long: copy its value instead");

        public void Clear()
        {
            first += values.Span.Length;
            values.Clear();
        }

        public Message Read(ReadOnlySpan<byte> value)
        {
            codec.Read(value, 0, ref values.Add());
            return new Message(this, first + values.Span.Length - 1);
        }

        public object? Box(long serial) => this[serial];
    }
}
