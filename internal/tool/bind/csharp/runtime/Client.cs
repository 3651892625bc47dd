#nullable enable

namespace Entrain
{
    using System;
    using Entrain.Internal;

    /// <summary>
    /// One player's or spectator's end of a match. It belongs to one thread at a time, and no method waits for the network.
    /// In each frame, call SetInput and Send, then Update, then draw View and play Events.
    /// Once it is disposed, whatever asks the library throws ObjectDisposedException, and the last frame stays readable.
    /// One that is collected without Dispose leaves its match then. Each span is valid until the next Update.
    /// </summary>
    /// <typeparam name="TWorld">The game's world.</typeparam>
    /// <typeparam name="TInput">The game's input.</typeparam>
    public abstract class Client<TWorld, TInput> : IDisposable where TWorld : class
    {
        private readonly Library library;
        private readonly Codec<TInput> inputCodec;
        private readonly Mirror view = new Mirror(), past = new Mirror();
        private readonly TWorld pastView;
        private readonly Messages eventValues, commandValues;
        private readonly Growing<Event> events = new Growing<Event>(), retracted = new Growing<Event>();
        private readonly Growing<Command> pending = new Growing<Command>();
        private readonly Growing<Player> waiting = new Growing<Player>();
        private byte[] setup = Array.Empty<byte>();
        private StateRecord state;
        private Stats stats;
        private SeatRecord seat;

        private protected Client(Game<TWorld, TInput> game, Server? server, Local? local, in Options options)
        {
            inputCodec = game.Input;
            View = game.NewWorld(view);
            pastView = game.NewWorld(past);
            eventValues = game.NewMessages();
            commandValues = game.NewMessages();
            library = new Library(game.Entry);
            library.Open(game.Build, server, local, options);
        }

        /// <summary>The world to draw, which is empty until the first state arrives. Update changes it in place.</summary>
        public TWorld View { get; }

        /// <summary>The events that the last Update brought into view. Each comes exactly once.</summary>
        public ReadOnlySpan<Event> Events => events.Span;

        /// <summary>The events, from earlier frames, that the last Update found never to have happened.</summary>
        public ReadOnlySpan<Event> Retracted => retracted.Span;

        /// <summary>The players whose input a Lockstep match is being held for.</summary>
        public ReadOnlySpan<Player> Waiting => waiting.Span;

        /// <summary>The bytes that the game's Prepare made the present level of.</summary>
        public ReadOnlySpan<byte> Setup => setup;

        /// <summary>Whether the last Update brought a level, with its <see cref="Setup"/> and static fields. That includes the first level.</summary>
        public bool LevelChanged { get; private set; }

        /// <summary>The stage that the client has reached.</summary>
        public Status Status => library.IsOpen ? state.Status : Status.Closed;

        /// <summary>How much of the world or new level has arrived while Loading, from 0 to 1.</summary>
        public double Progress => state.Progress;

        /// <summary>The wait in a server's queue, as of the last Update. Dispose cancels it.</summary>
        public QueueStatus Queue => library.IsOpen ? state.Queue : default;

        /// <summary>The time, in ticks, at which View shows the local player.</summary>
        public double Tick => state.Tick;

        /// <summary>The local player: None while Connecting, and for a spectator.</summary>
        public Player Player => state.Player;

        /// <summary>The match's mode. It means nothing while Connecting.</summary>
        public Mode Mode => state.Mode;

        /// <summary>
        /// The secret that takes this seat back, for <see cref="Options.Resume"/>, or "" if there is no seat.
        /// Whoever holds it can play as this player.
        /// </summary>
        public string Resume => Ask(Call.Seat, Section.Seat, AbiCodecs.ofSeatRecord, ref seat).Resume;

        /// <summary>The name of the room, or "" until the server has chosen one, and in a local match.</summary>
        public string Room => Ask(Call.Seat, Section.Seat, AbiCodecs.ofSeatRecord, ref seat).Room;

        /// <summary>
        /// The ticket that a server with guest accounts has issued to this client, or "" if it has issued none. Keep it,
        /// and give it as <see cref="Options.Ticket"/> from then on: whoever holds it has the account.
        /// </summary>
        public string GuestTicket => Ask(Call.Seat, Section.Seat, AbiCodecs.ofSeatRecord, ref seat).GuestTicket;

        /// <summary>The connection and the quality of play, as of now.</summary>
        public Stats Stats => Ask(Call.Stats, Section.Stats, AbiCodecs.ofStats, ref stats);

        /// <summary>
        /// Says what the player wants from now on. A field tagged press counts one press each time it turns true.
        /// A number beyond its tag's bounds is clamped, and a null array counts as zeros.
        /// </summary>
        /// <exception cref="EntrainException">Invalid, for an array of the wrong length.</exception>
        public void SetInput(in TInput input)
        {
            library.NewRequest().Add(Section.Input, 0, inputCodec, input, "the input");
            library.Call(Call.SetInput);
        }

        /// <summary>Does all of the client's work for a frame.</summary>
        /// <exception cref="EntrainException">
        /// The match is over for this client, as every later call will say too. View and Events then hold the last of it.
        /// </exception>
        public void Update()
        {
            library.NewRequest();
            RunFrame();
        }

        /// <summary>
        /// Is <see cref="Update()"/> for a local match that runs on the caller's clock, such as one that can be paused.
        /// Use the same form in every frame.
        /// </summary>
        /// <param name="nowMs">The frame's time in milliseconds, which is not negative and never goes back.</param>
        /// <exception cref="EntrainException">The match is over. Or Invalid: the time is wrong, or the match is a server's.</exception>
        public void Update(double nowMs)
        {
            library.NewRequest().Add(Section.Clock, 0, Plain<double>.Codec, nowMs, "the time");
            RunFrame();
        }

        /// <summary>
        /// Returns the world at a time in ticks, for a kill-cam or a replay while play goes on. It has only what
        /// this client was sent, and nothing predicted. It reaches from the last tick that is certain and that View has passed, back for
        /// <see cref="Options.HistoryMs"/>, but not beyond joining or the last change of level; outside that it is null.
        /// Every call changes the same world in place, and its tables list what that changed.
        /// </summary>
        public TWorld? ViewAt(double tick)
        {
            library.NewRequest().Add(Section.Past, 0, Plain<double>.Codec, tick, "the tick");
            Cursor reply = library.Call(Call.ViewAt);
            if (!reply.Find(Section.Past))
            {
                return null;
            }
            past.ClearChanges();
            while (reply.Next())
            {
                past.Apply(reply);
            }
            return pastView;
        }

        /// <summary>
        /// Returns the commands that were sent and whose effect is not yet in the view, oldest first,
        /// so that a game can play a wind-up meanwhile. They are valid until the next call.
        /// </summary>
        public ReadOnlySpan<Command> Pending()
        {
            library.NewRequest();
            Cursor reply = library.Call(Call.Pending);
            pending.Clear();
            commandValues.Clear();
            while (reply.Find(Section.Command))
            {
                pending.Add() = new Command(commandValues.Read(reply.Index, reply.Body));
            }
            return pending.Span;
        }

        /// <summary>
        /// Leaves the match or the queue, and gives up the seat. It may be called again. To keep the seat over a restart of
        /// the program, store <see cref="Resume"/> and exit without this.
        /// </summary>
        public void Dispose()
        {
            library.Dispose();
            GC.SuppressFinalize(this);
        }

        private protected void SendCommand<T>(int index, Codec<T> codec, in T command, string name)
        {
            library.NewRequest().Add(Section.Command, index, codec, command, name);
            library.Call(Call.Send);
        }

        private T Ask<T>(Call call, Section section, Codec<T> codec, ref T last)
        {
            library.NewRequest();
            Cursor reply = library.Call(call);
            if (reply.Find(section))
            {
                codec.Read(reply.Body, 0, ref last);
            }
            return last;
        }

        private void RunFrame()
        {
            view.ClearChanges();
            events.Clear();
            retracted.Clear();
            eventValues.Clear();
            waiting.Clear();
            LevelChanged = false;
            EndingRecord ending = default;
            for (Cursor reply = library.Call(Call.Update); reply.Next();)
            {
                Apply(reply, ref ending);
            }
            if (ending.Code != 0)
            {
                throw new EntrainException(ending.Code, ending.Message!, ending.Reason);
            }
        }

        private void Apply(in Cursor reply, ref EndingRecord ending)
        {
            Span<byte> body = reply.Body;
            switch (reply.Section)
            {
                case Section.State:
                    Plain<StateRecord>.Codec.Read(body, 0, ref state);
                    break;
                case Section.Waiting:
                    while (!body.IsEmpty)
                    {
                        waiting.Add() = Cursor.Take<Player>(ref body, 1)[0];
                    }
                    break;
                case Section.Setup:
                    setup = body.ToArray();
                    LevelChanged = true;
                    break;
                case Section.Event:
                case Section.Retracted:
                    EventRecord record = Cursor.Take<EventRecord>(ref body, 1)[0];
                    (reply.Section == Section.Event ? events : retracted).Add() = new Event(record, eventValues.Read(reply.Index, body));
                    break;
                case Section.Ending:
                    AbiCodecs.ofEndingRecord.Read(body, 0, ref ending);
                    break;
                default:
                    view.Apply(reply);
                    break;
            }
        }
    }
}
