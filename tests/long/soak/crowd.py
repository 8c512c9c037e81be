"""The default cap full of active mutual-TLS clients, alone and with half as many again outside."""

import asyncio
import multiprocessing
import os
import selectors
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress

from tests.long.soak.fleet import connect_and_draw, on_mutual_tls
from tests.long.soak.report import Figure, peak_memory
from tests.support.observe import total

SECONDS = 10
# Beside these, a client waits for over a second between its calls.
BUSY_LOOPS = 12


def rate_of(clients):
    """Each client draws again as soon as it has its reply. One that is evicted stays out."""
    with selectors.DefaultSelector() as selector:
        for client in clients:
            selector.register(client, selectors.EVENT_READ)
            client.start_draw()
        calls, began = 0, time.monotonic()
        while selector.get_map():
            ready = [key.fileobj for key, _ in selector.select()]
            goes_on = time.monotonic() < began + SECONDS
            for client in ready:
                try:
                    calls += len(client.finish_draw()) == 16
                    client.start_draw() if goes_on else selector.unregister(client)
                except OSError:
                    selector.unregister(client)
        return calls / (time.monotonic() - began)


def knock(address, tls, count, cpu):
    """Each of these clients tries again a second after it was refused or dropped."""
    os.sched_setaffinity(0, [cpu])

    async def client():
        while True:
            with suppress(OSError):
                reader, writer = await asyncio.open_connection(
                    *address.split(":"), ssl=tls, server_hostname="localhost"
                )
                with closing(writer):
                    await reader.read()
            await asyncio.sleep(1)

    async def all_clients():
        await asyncio.gather(*(client() for _ in range(count)))

    asyncio.run(all_clients())


def crowd():
    cpus = sorted(os.sched_getaffinity(0))
    with ExitStack() as outer:
        # The daemon, its clients and the busy loops all inherit this one CPU.
        os.sched_setaffinity(0, cpus[:1])
        outer.callback(os.sched_setaffinity, 0, cpus)
        daemon, tls, stack = outer.enter_context(on_mutual_tls())
        cap = int(total(daemon, "randen_connections_limit"))
        yield Figure(
            "mutual-TLS clients that the default cap lacks of 2,000",
            max(2000 - cap, 0),
            "clients",
            0,
        )
        clients = connect_and_draw(daemon, tls, stack, cap)
        for _ in range(BUSY_LOOPS):
            loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(loop.kill)
        alone = rate_of(clients)
        outside = multiprocessing.get_context("fork").Process(
            target=knock, args=(daemon.tcp, tls, cap // 2, cpus[-1])
        )
        outside.start()
        stack.callback(outside.kill)
        crowded = rate_of(clients)
        case = f"{cap:,} active clients, {alone:,.0f} calls a second, beside {cap // 2:,} more"
        yield Figure(case, 100 * (1 - crowded / alone), "% of their rate lost", 20)
        yield Figure(
            "of them", total(daemon, "randen_connections_closed_total"), "evicted", cap // 100
        )
        assert (
            total(daemon, "randen_connections_refused_total", reason="max_connections") > cap // 2
        )
        assert "raise --memory" in daemon.log()
        yield peak_memory(f"{cap:,} active mutual-TLS clients", daemon)
