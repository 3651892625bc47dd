#nullable enable

namespace Entrain
{
    /// <summary>Names a row, and is never reused in its table.</summary>
    public enum ID : ulong
    {
        /// <summary>No row has this ID.</summary>
        None,
    }

    /// <summary>Names one stay in one seat, so it is never reused in a match.</summary>
    public enum Player : uint
    {
        /// <summary>No player: the server, a spectator, or a client that is still connecting.</summary>
        None,
    }
}
