"""The figures that a scenario yields."""

from dataclasses import dataclass

from tests.support.observe import MIB, memory_mib, total

# As kSocketBytes in server/limits/memory_plan.h.
SOCKET_BYTES = 10 << 10


@dataclass
class Figure:
    case: str
    value: float
    unit: str
    limit: float


def most_kernel_mib(daemon):
    """What the kernel may hold for the daemon's sockets now."""
    leased = total(daemon, "randen_budget_used", budget="socket_memory")
    return (leased + SOCKET_BYTES * total(daemon, "randen_connections")) / MIB


def peak_memory(case, daemon, kernel_mib=0):
    """A container's limit also counts the kernel's buffers, so the limit leaves room for them."""
    kernel_mib = max(kernel_mib, most_kernel_mib(daemon))
    limit = round(total(daemon, "randen_memory_limit_bytes") / MIB - kernel_mib)
    return Figure(case, memory_mib(daemon, "VmHWM"), "MiB at peak", limit)
