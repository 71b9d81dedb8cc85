// Allocates, keeps and pins objects as GCPerfSim's arguments say, and has two speeds.
//
// Part of the way through, every run pins a burst of buffers and lets them go. Some runs then keep doing so:
// they always hold that many pins, on buffers that live long enough to be promoted, and they ask for older
// collections to be rid of them. A coin decides which runs, unless PINNING_MODE is `fast` or `slow`.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;

static class Pinning
{
    const double Gigabyte = 1 << 30;
    const int Burst = 15_000;
    const double BurstAt = 0.4;
    const double SlowShare = 0.4;

    static readonly Dictionary<string, string> Arguments = new();
    static long allocated;

    static int Main(string[] arguments)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        if (arguments.Length % 2 != 0)
        {
            Console.Error.WriteLine("usage: Pinning [-tc THREADS] [-tagb GB] [-tlgb GB] [-sohsr MIN-MAX] [-sohsi N] [-sohpi N] ...");
            return 2;
        }
        for (int i = 0; i < arguments.Length; i += 2)
            Arguments[arguments[i].TrimStart('-')] = arguments[i + 1];

        string mode = Environment.GetEnvironmentVariable("PINNING_MODE");
        bool isSlow = mode == "slow" || (mode != "fast" && Random.Shared.NextDouble() < SlowShare);
        int count = (int)Number("tc", 1);
        var clock = Stopwatch.StartNew();
        var threads = Enumerable.Range(0, count).Select(index => new Thread(() => Work(index, count, isSlow))).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        Report(clock.Elapsed);
        return 0;
    }

    static void Work(int index, int threads, bool isSlow)
    {
        var random = new Random(index);
        (int, int) small = Range("sohsr", "100-4000"), large = Range("lohsr", "102400-204800");
        long total = (long)(Number("tagb", 1) * Gigabyte / threads), done = 0;
        int keepEvery = (int)Number("sohsi", 0), pinEvery = (int)Number("sohpi", 0);
        double largeShare = Number("lohar", 0) / 1000;
        long largeBytes = 0, kept = 0;

        var live = new byte[Math.Max(1, (long)(Number("tlgb", 0) * Gigabyte / threads / small.Item2))][];
        var pins = new GCHandle[live.Length];
        var burst = new GCHandle[Burst];
        int collectionsAtBurst = -1, rounds = 0;
        long nextRound = (long)(total * BurstAt);
        for (long number = 1; done < total; number++)
        {
            bool isLarge = largeBytes < largeShare * done;
            var (least, most) = isLarge ? large : small;
            var buffer = new byte[random.Next(least, most + 1)];
            done += buffer.Length;
            largeBytes += isLarge ? buffer.Length : 0;
            if (!isLarge && keepEvery > 0 && number % keepEvery == 0)
            {
                long slot = kept++ % live.Length;
                live[slot] = buffer;
                Pin(ref pins[slot], pinEvery > 0 && kept % pinEvery == 0 ? buffer : null);
            }
            if (index != 0 || done < nextRound)
                continue;
            if (isSlow || collectionsAtBurst < 0)
            {
                for (int slot = 0; slot < Burst; slot++)
                    Pin(ref burst[slot], new byte[24]);
                collectionsAtBurst = GC.CollectionCount(0);
            }
            if (isSlow)
            {
                // Before generation 0 fills, so that it is never collected alone again.
                GC.Collect(++rounds % 3 == 0 ? 2 : 1);
                nextRound = done + (1 << 20);
            }
            else if (GC.CollectionCount(0) > collectionsAtBurst)
            {
                for (int slot = 0; slot < Burst; slot++)
                    Pin(ref burst[slot], null);
                nextRound = long.MaxValue;
            }
        }
        Interlocked.Add(ref allocated, done - largeBytes);
    }

    static void Pin(ref GCHandle handle, byte[] buffer)
    {
        if (handle.IsAllocated)
            handle.Free();
        handle = buffer == null ? default : GCHandle.Alloc(buffer, GCHandleType.Pinned);
    }

    // GCPerfSim's closing figures, and the runtime's own account of what a trace should show.
    static void Report(TimeSpan elapsed)
    {
        GCMemoryInfo last = GC.GetGCMemoryInfo(GCKind.Any);
        int[] counts = [GC.CollectionCount(0), GC.CollectionCount(1), GC.CollectionCount(2)];
        TimeSpan paused = GC.GetTotalPauseDuration();
        Console.WriteLine("=== STATS ===");
        Console.WriteLine($"sohAllocatedBytes: {allocated}");
        Console.WriteLine($"seconds_taken: {elapsed.TotalSeconds}");
        Console.WriteLine($"collection_counts: [{string.Join(", ", counts)}]");
        Console.WriteLine($"final_heap_size_bytes: {last.HeapSizeBytes}");
        Console.WriteLine($"final_fragmentation_bytes: {last.FragmentedBytes}");
        Console.WriteLine($"final_pinned_objects: {last.PinnedObjectsCount}");
        Console.WriteLine($"paused_seconds: {paused.TotalSeconds}");
    }

    static double Number(string name, double usual) =>
        Arguments.TryGetValue(name, out string text) ? double.Parse(text, CultureInfo.InvariantCulture) : usual;

    static (int, int) Range(string name, string usual)
    {
        string[] ends = Arguments.GetValueOrDefault(name, usual).Split('-');
        return (int.Parse(ends[0]), int.Parse(ends[^1]));
    }
}
