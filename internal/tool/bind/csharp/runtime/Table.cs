#nullable enable

namespace Entrain
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using Entrain.Internal;

    /// <summary>
    /// The rows of a view's table in ID order, which is oldest first. Its spans, and the arrays inside its rows,
    /// are read only and valid until it is next updated: copy what must last longer.
    /// </summary>
    public sealed class Table<T> : IReadOnlyCollection<Entry<T>>, ISlot
    {
        private readonly Codec<T> codec;
        private readonly Stack<T> spare = new Stack<T>(); // removed rows, whose arrays added ones take over
        private ID[] ids = Array.Empty<ID>();
        private Player[] owners = Array.Empty<Player>();
        private T[] rows = Array.Empty<T>();
        private ID[] news = Array.Empty<ID>(); // the removed, the added and the changed
        private int removed, added, changed;

        internal Table(Codec<T> codec) => this.codec = codec;

        /// <summary>The number of rows.</summary>
        public int Count { get; private set; }

        /// <summary>The rows.</summary>
        public ReadOnlySpan<T> Rows => new ReadOnlySpan<T>(rows, 0, Count);

        /// <summary>The ID of each of <see cref="Rows"/>.</summary>
        public ReadOnlySpan<ID> IDs => new ReadOnlySpan<ID>(ids, 0, Count);

        /// <summary>The owner of each of <see cref="Rows"/>.</summary>
        public ReadOnlySpan<Player> Owners => new ReadOnlySpan<Player>(owners, 0, Count);

        /// <summary>The rows that the last update removed, in order.</summary>
        public ReadOnlySpan<ID> Removed => new ReadOnlySpan<ID>(news, 0, removed);

        /// <summary>The rows that the last update added, in order.</summary>
        public ReadOnlySpan<ID> Added => new ReadOnlySpan<ID>(news, removed, added);

        /// <summary>The other rows that the last update may have changed, in order.</summary>
        public ReadOnlySpan<ID> Changed => new ReadOnlySpan<ID>(news, removed + added, changed);

        /// <summary>The row that has an ID, in place.</summary>
        /// <exception cref="KeyNotFoundException">It is gone or out of sight.</exception>
        public ref readonly T this[ID id]
        {
            get
            {
                int index = IndexOf(id);
                if (index < 0)
                {
                    throw new KeyNotFoundException($"entrain: the table of {typeof(T).Name} has no row {(ulong)id}");
                }
                return ref rows[index];
            }
        }

        /// <summary>Returns a row's place in <see cref="Rows"/>, or -1 if it is gone or out of sight.</summary>
        public int IndexOf(ID id)
        {
            for (int low = 0, high = Count; low < high;)
            {
                int middle = (low + high) >> 1;
                if (ids[middle] == id)
                {
                    return middle;
                }
                (low, high) = ids[middle] < id ? (middle + 1, high) : (low, middle);
            }
            return -1;
        }

        /// <summary>Reports whether a row is there, and if so gives a copy of it.</summary>
        public bool TryGet(ID id, out T row)
        {
            int index = IndexOf(id);
            row = index < 0 ? default! : rows[index];
            return index >= 0;
        }

        /// <summary>Returns the player that a row belongs to, or None if it is the server's or is not there.</summary>
        public Player Owner(ID id)
        {
            int index = IndexOf(id);
            return index < 0 ? Player.None : owners[index];
        }

        /// <summary>Returns the rows that belong to a player.</summary>
        public EntryEnumerator<T> Owned(Player player) => new EntryEnumerator<T>(this, player);

        /// <summary>Returns a walk over every row.</summary>
        public EntryEnumerator<T> GetEnumerator() => new EntryEnumerator<T>(this, null);

        IEnumerator<Entry<T>> IEnumerable<Entry<T>>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        internal ID IDAt(int index) => ids[index];

        internal Player OwnerAt(int index) => owners[index];

        internal ref readonly T RowAt(int index) => ref rows[index];

        void ISlot.ClearChanges() => removed = added = changed = 0;

        void ISlot.Apply(Span<byte> body)
        {
            TableRecord counts = Cursor.Take<TableRecord>(ref body, 1)[0];
            (removed, added, changed) = ((int)counts.Removed, (int)counts.Added, (int)counts.Changed);
            int listed = removed + added + changed;
            Storage.Reserve(ref news, listed);
            Cursor.Take<ID>(ref body, listed).CopyTo(news);
            Span<int> positions = Cursor.Take<int>(ref body, listed);
            Span<Player> newOwners = Cursor.Take<Player>(ref body, added + changed);
            Cursor.Take<int>(ref body, removed & 1); // padding

            Remove(positions.Slice(0, removed));
            Insert(positions.Slice(removed, added));
            Span<byte> changedRows = Overwrite(positions.Slice(removed, added), newOwners, body);
            Overwrite(positions.Slice(removed + added), newOwners.Slice(added), changedRows);
        }

        private void Remove(Span<int> positions)
        {
            for (int k = 0; k < positions.Length; k++)
            {
                int at = positions[k], end = k + 1 < positions.Length ? positions[k + 1] : Count;
                if (!codec.IsPlain)
                {
                    spare.Push(rows[at]);
                }
                Move(at + 1, at - k, end - at - 1);
            }
            Count -= positions.Length;
        }

        private void Insert(Span<int> positions)
        {
            Count += positions.Length;
            Storage.Reserve(ref ids, Count);
            Storage.Reserve(ref owners, Count);
            Storage.Reserve(ref rows, Count);
            for (int k = positions.Length - 1; k >= 0; k--)
            {
                int at = positions[k], end = k + 1 < positions.Length ? positions[k + 1] : Count;
                Move(at - k, at + 1, end - at - 1);
                ids[at] = news[removed + k];
                rows[at] = spare.Count > 0 ? spare.Pop() : default!; // what was there shares its arrays with a row that moved
            }
        }

        private void Move(int from, int to, int count)
        {
            Array.Copy(ids, from, ids, to, count);
            Array.Copy(owners, from, owners, to, count);
            Array.Copy(rows, from, rows, to, count);
        }

        // Each run of neighbours is one copy, if the rows are plain. It returns the rest of the body.
        private Span<byte> Overwrite(Span<int> positions, Span<Player> newOwners, Span<byte> body)
        {
            for (int k = 0, run; k < positions.Length; k += run)
            {
                run = RunLength(positions.Slice(k));
                newOwners.Slice(k, run).CopyTo(owners.AsSpan(positions[k]));
                ReadRows(ref body, rows.AsSpan(positions[k], run));
            }
            return body;
        }

        private static int RunLength(Span<int> positions)
        {
            int run = positions[positions.Length - 1] - positions[0] < positions.Length ? positions.Length : 1;
            while (run < positions.Length && positions[run] == positions[0] + run)
            {
                run++;
            }
            return run;
        }

        private void ReadRows(ref Span<byte> body, Span<T> into)
        {
            if (!codec.HasTail)
            {
                codec.ReadEach(Cursor.Take<byte>(ref body, into.Length * codec.Size), 0, into);
                return;
            }
            foreach (ref T row in into)
            {
                int size = (int)Cursor.Take<long>(ref body, 1)[0];
                codec.Read(Cursor.Take<byte>(ref body, size), 0, ref row);
            }
        }
    }
}
