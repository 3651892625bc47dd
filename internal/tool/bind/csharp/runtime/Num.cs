#nullable enable

namespace Entrain
{
    using System;
    using System.Globalization;

    /// <summary>
    /// Go's fixed.Num, exactly: a signed number with 32 bits before the binary point and 32 after.
    /// Cast it to float or double to draw it.
    /// </summary>
    public readonly struct Num : IEquatable<Num>, IComparable<Num>
    {
        private const double Scale = 1L << 32;

        private Num(long raw) => Raw = raw;

        /// <summary>The number in parts of 2⁻³², as int64(x) gives it in Go.</summary>
        public long Raw { get; }

        /// <summary>Returns the number whose <see cref="Raw"/> is given.</summary>
        public static Num FromRaw(long raw) => new Num(raw);

        /// <summary>Converts exactly.</summary>
        public static implicit operator Num(int value) => new Num((long)value << 32);

        /// <summary>Rounds toward zero, as Go's fixed.FromFloat does.</summary>
        /// <exception cref="OverflowException">The value is NaN or out of range.</exception>
        public static explicit operator Num(double value)
        {
            double raw = Math.Truncate(value * Scale);
            if (raw >= long.MinValue && raw < long.MaxValue)
            {
                return new Num((long)raw);
            }
            throw new OverflowException(FormattableString.Invariant($"entrain: {value} is outside the range of a Num, which is ±2³¹"));
        }

        /// <summary>Rounds to the nearest double.</summary>
        public static explicit operator double(Num value) => value.Raw / Scale;

        /// <summary>Rounds to the nearest float.</summary>
        public static explicit operator float(Num value) => value.Raw / (float)Scale;

        /// <summary>Adds exactly. It wraps on overflow, as Go's operator does.</summary>
        public static Num operator +(Num a, Num b) => new Num(unchecked(a.Raw + b.Raw));

        /// <summary>Subtracts exactly. It wraps on overflow, as Go's operator does.</summary>
        public static Num operator -(Num a, Num b) => new Num(unchecked(a.Raw - b.Raw));

        /// <summary>Negates exactly. It wraps on overflow, as Go's operator does.</summary>
        public static Num operator -(Num a) => new Num(unchecked(-a.Raw));

        /// <summary>Reports whether the numbers are the same.</summary>
        public static bool operator ==(Num a, Num b) => a.Raw == b.Raw;

        /// <summary>Reports whether the numbers differ.</summary>
        public static bool operator !=(Num a, Num b) => a.Raw != b.Raw;

        /// <summary>Reports whether a is less than b.</summary>
        public static bool operator <(Num a, Num b) => a.Raw < b.Raw;

        /// <summary>Reports whether a is greater than b.</summary>
        public static bool operator >(Num a, Num b) => a.Raw > b.Raw;

        /// <summary>Reports whether a is at most b.</summary>
        public static bool operator <=(Num a, Num b) => a.Raw <= b.Raw;

        /// <summary>Reports whether a is at least b.</summary>
        public static bool operator >=(Num a, Num b) => a.Raw >= b.Raw;

        /// <inheritdoc/>
        public int CompareTo(Num other) => Raw.CompareTo(other.Raw);

        /// <inheritdoc/>
        public bool Equals(Num other) => Raw == other.Raw;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Num other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Raw.GetHashCode();

        /// <summary>Returns the number with up to ten decimals, which tell it from any other, in every culture.</summary>
        public override string ToString() => (Raw / (decimal)(1L << 32)).ToString("0.##########", CultureInfo.InvariantCulture);
    }
}
