#nullable enable

namespace Entrain
{
    using System.Collections;
    using System.Collections.Generic;

    /// <summary>A place in a table, which is valid until the table is next updated. It deconstructs to (id, row).</summary>
    public readonly struct Entry<T>
    {
        private readonly Table<T> table;
        private readonly int index;

        internal Entry(Table<T> table, int index)
        {
            this.table = table;
            this.index = index;
        }

        /// <summary>The row's ID.</summary>
        public ID ID => table.IDAt(index);

        /// <summary>The player that the row belongs to, or None if it is the server's.</summary>
        public Player Owner => table.OwnerAt(index);

        /// <summary>The row, in place.</summary>
        public ref readonly T Row => ref table.RowAt(index);

        /// <summary>Gives the ID and a copy of the row.</summary>
        public void Deconstruct(out ID id, out T row)
        {
            id = ID;
            row = Row;
        }
    }

    /// <summary>Walks a table's rows, or those of one player, in ID order. A foreach over it allocates nothing.</summary>
    public struct EntryEnumerator<T> : IEnumerable<Entry<T>>, IEnumerator<Entry<T>>
    {
        private readonly Table<T> table;
        private readonly Player? owner;
        private int index;

        internal EntryEnumerator(Table<T> table, Player? owner)
        {
            this.table = table;
            this.owner = owner;
            index = -1;
        }

        /// <inheritdoc/>
        public readonly Entry<T> Current => new Entry<T>(table, index);

        readonly object IEnumerator.Current => Current;

        /// <summary>Returns a walk from the first row.</summary>
        public readonly EntryEnumerator<T> GetEnumerator() => new EntryEnumerator<T>(table, owner);

        readonly IEnumerator<Entry<T>> IEnumerable<Entry<T>>.GetEnumerator() => GetEnumerator();

        readonly IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <inheritdoc/>
        public bool MoveNext()
        {
            do
            {
                index++;
            }
            while (owner.HasValue && index < table.Count && table.OwnerAt(index) != owner.Value);
            return index < table.Count;
        }

        /// <inheritdoc/>
        public void Reset() => index = -1;

        /// <summary>Does nothing.</summary>
        public readonly void Dispose()
        {
        }
    }
}
