#nullable enable

namespace Entrain.Internal
{
    using System;
    using System.Text;

    /// <summary>The shared library's entrain_call. A buffer is passed by its first byte, which pins it: Mono would copy a whole array.</summary>
    internal delegate int EntryPoint(int call, int handle, ref byte request, int requestSize, ref byte reply, int replySize);

    /// <summary>One client inside the shared library, and the buffers of its calls.</summary>
    internal sealed class Library : IDisposable
    {
        private readonly EntryPoint entry;
        private readonly Request request = new Request();
        private byte[] reply = new byte[8192]; // enough for the text of an error
        private int handle;

        public Library(EntryPoint entry) => this.entry = entry;

        // Mono also finalizes when the program exits, which must keep the seat, as it does on .NET.
        ~Library()
        {
            if (!Environment.HasShutdownStarted || AppDomain.CurrentDomain.IsFinalizingForUnload())
            {
                Close();
            }
        }

        public bool IsOpen => handle != 0;

        public void Open(ulong build, Server? server, Local? local, in Options options)
        {
            request.Add(Section.Build, 0, Plain<ulong>.Codec, build, "the build");
            request.Add(Section.Options, 0, AbiCodecs.ofOptions, options, "Options");
            if (server is Server remote)
            {
                if (string.IsNullOrEmpty(remote.URL))
                {
                    throw new EntrainException(Code.Invalid, "entrain: the server's URL is null or empty");
                }
                request.Add(Section.Server, 0, AbiCodecs.ofServer, remote, "Server");
            }
            else
            {
                request.Add(Section.Local, 0, AbiCodecs.ofLocal, local.GetValueOrDefault(), "Local");
            }
            handle = Invoke(Internal.Call.Open);
        }

        /// <summary>Returns the request of the next call, emptied.</summary>
        public Request NewRequest()
        {
            request.Clear();
            return IsOpen ? request : throw new ObjectDisposedException("Client", "entrain: the client was disposed");
        }

        /// <summary>Sends the request. The reply is valid until the next call.</summary>
        public Cursor Call(Call call)
        {
            int size = Invoke(call);
            return new Cursor(reply.AsSpan(0, size));
        }

        public void Dispose()
        {
            Close();
            GC.SuppressFinalize(this);
        }

        private void Close()
        {
            if (IsOpen)
            {
                request.Clear();
                Enter(Internal.Call.Close); // it frees the handle, whatever it returns
                handle = 0;
            }
        }

        private int Invoke(Call call)
        {
            int result = Enter(call);
            while (result == -(int)HandledCode.Buffer)
            {
                reply = new byte[checked(2 * reply.Length)];
                result = Enter(Internal.Call.Repeat);
            }
            if (result < 0)
            {
                throw new EntrainException((Code)(-result), Encoding.UTF8.GetString(reply, 0, Array.IndexOf(reply, (byte)0)));
            }
            return result;
        }

        // Each buffer is read once, so that its size is true even if two threads misuse a client.
        private int Enter(Call call)
        {
            byte[] input = request.Buffer, output = reply;
            int result = entry((int)call, handle, ref input[0], Math.Min(request.Length, input.Length), ref output[0], output.Length);
            GC.KeepAlive(this);
            return result;
        }
    }
}
