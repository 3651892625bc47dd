#nullable enable

namespace Entrain.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>A table or another field of a world.</summary>
    internal interface ISlot
    {
        void ClearChanges();

        /// <summary>Takes in the body of its section.</summary>
        void Apply(Span<byte> body);
    }

    /// <summary>The slots of one copy of the world, which the game's code adds in the order of their indexes.</summary>
    internal sealed class Mirror
    {
        private readonly List<ISlot> slots = new List<ISlot>();

        public Table<T> AddTable<T>(Codec<T> codec) => Add(new Table<T>(codec));

        public Field<T> AddField<T>(Codec<T> codec) => Add(new Field<T>(codec));

        public void ClearChanges()
        {
            foreach (ISlot slot in slots)
            {
                slot.ClearChanges();
            }
        }

        /// <summary>Takes in a reply's section, if it is one of a slot.</summary>
        public void Apply(in Cursor reply)
        {
            if (reply.Section == Section.Table || reply.Section == Section.Field)
            {
                slots[reply.Index].Apply(reply.Body);
            }
        }

        private T Add<T>(T slot) where T : ISlot
        {
            slots.Add(slot);
            return slot;
        }
    }

    /// <summary>A field that is no table. It starts as Go's zero value, in which nothing is null.</summary>
    internal sealed class Field<T> : ISlot
    {
        private readonly Codec<T> codec;
        private T value = default!;

        public Field(Codec<T> codec)
        {
            this.codec = codec;
            Apply(new byte[codec.Size]);
        }

        public ref readonly T Value => ref value;

        public void ClearChanges()
        {
        }

        public void Apply(Span<byte> body) => codec.Read(body, 0, ref value);
    }
}
