using System;
using System.Collections;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Entrain;

namespace Everything.Tests
{
    /// <summary>Assertions. One that fails throws, with its place in the source.</summary>
    internal static class Check
    {
        public static void That(bool holds, string problem, [CallerMemberName] string caller = "", [CallerLineNumber] int line = 0)
        {
            if (!holds)
            {
                throw new InvalidProgramException($"{caller}, line {line}: {problem}");
            }
        }

        /// <summary>Compares every field and element, and floats by their bits.</summary>
        public static void Equal<T>(T got, T want, [CallerMemberName] string caller = "", [CallerLineNumber] int line = 0) =>
            That(Show(got) == Show(want), $"got\n{Show(got)}\nwant\n{Show(want)}", caller, line);

        /// <summary>Returns what an action throws, whose message must have a text.</summary>
        public static T Throws<T>(string text, Action action, [CallerMemberName] string caller = "", [CallerLineNumber] int line = 0)
            where T : Exception
        {
            try
            {
                action();
            }
            catch (T thrown)
            {
                That(thrown.Message.Contains(text, StringComparison.Ordinal), $"want \"{text}\" in {thrown}", caller, line);
                return thrown;
            }
            throw new InvalidProgramException($"{caller}, line {line}: nothing was thrown");
        }

        public static EntrainException Fails(Code code, string text, Action action, [CallerMemberName] string caller = "", [CallerLineNumber] int line = 0)
        {
            EntrainException thrown = Throws<EntrainException>(text, action, caller, line);
            That(thrown.Code == code, $"want {code}, got {thrown.Code}: {thrown.Message}", caller, line);
            return thrown;
        }

        private static string Show(object? value) => value switch
        {
            null => "null",
            string text => $"\"{text}\"",
            float number => $"{number}#{BitConverter.SingleToInt32Bits(number):x}",
            double number => $"{number}#{BitConverter.DoubleToInt64Bits(number):x}",
            IConvertible simple => $"{simple}",
            IEnumerable list => $"[{string.Join(", ", list.Cast<object>().Select(Show))}]",
            _ => $"{{{string.Join(", ", value.GetType().GetFields(Fields).Select(f => $"{f.Name}: {Show(f.GetValue(value))}"))}}}",
        };

        private const BindingFlags Fields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
    }
}
