using System;
using Entrain;

namespace Everything.Tests
{
    internal static class Sample
    {
        /// <summary>What everything.Sample returns.</summary>
        public static Kinds Kinds => new()
        {
            Bool = true,
            Int8 = -128,
            Int16 = -32768,
            Int32 = -2147483648,
            Int64 = -9223372036854775807,
            Int = -9007199254740991,
            Uint8 = 255,
            Uint16 = 65535,
            Uint32 = 4294967295,
            Uint64 = 18446744073709551615,
            Uint = 9007199254740991,
            Float32 = 0.1f,
            Float64 = -Math.PI,
            Num = -5 - Num.FromRaw(1),
            ID = (ID)9223372036854775809,
            Player = (Player)4_000_000_000,
            Status = Status.Fallen,
            Vec = new() { X = (Num)0.5, Y = -3 },
            Promoted = 77,
            Text = "\ufeffhé\0l😀",
            Blank = "",
            Bytes = new byte[] { 0, 255, 7 },
            Floats = new[] { 1.5f, -2, float.MaxValue },
            Flags = new[] { false, true },
            Nums = new[] { Num.FromRaw(1), -1 },
            Ints = new long[] { -1, 2_000_000_000 },
            IDs = new[] { (ID)1, (ID)18446744073709551615 },
            Grid = new[] { new short[] { 1, 2, 3 }, new short[] { -4, -5, -6 } },
            Pairs = new PairInt8[] { new() { First = 1, Second = -2 }, new() { First = 3, Second = -4 } },
            Words = new[] { "one", "два" },
            Items = new Item[] { new() { Name = "axe", Count = 1 }, new() { Name = "", Count = 65535 } },
            Hand = new[] { Status.Running, Status.Idle },
            Ragged = new[] { new[] { 7 }, Array.Empty<int>(), new[] { 8, -9 } },
            None = Array.Empty<Item>(),
            Nameless = new() { A = 10, B = 11 },
            Class = 1,
            Default = 2,
            Constructor = 3,
            ToString_ = 4,
            Length = 5,
            Größe = 6,
            Error = new() { Error_ = -7 },
        };
    }
}
