//! How much memory the process has, and may have. All figures are in bytes.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

pub fn resident() -> u64 {
    memory_stats::memory_stats().map_or(0, |used| used.physical_mem as u64)
}

/// Near a limit, the allocator first gives back what is free, which it would keep for a second.
pub fn resident_near(limit: u64) -> u64 {
    match resident() {
        used if used > limit / 4 * 3 => {
            mimalloc::collect(true);
            resident()
        }
        used => used,
    }
}

/// The most that has been resident, where the system tells.
pub fn peak() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(peak.trim().strip_suffix(" kB")?.parse::<u64>().ok()? << 10)
}

/// Four fifths of what the machine, or the container, has; without a figure there is no limit. Of a
/// limited address space, half is left for stacks and for what the allocator reserves.
pub fn default_limit() -> u64 {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let total = System::new_with_specifics(ram).map(|system| {
        system.cgroup_limits().map_or(system.total_memory(), |group| group.total_memory)
    });
    let most = total.ok().filter(|&total| total > 0).map_or(u64::MAX, |total| total / 5 * 4);
    most.min(address_space() / 2)
}

/// Specs recurse, so every thread that evaluates one gets a large stack. Only what is used is
/// resident, but all of it takes address space.
pub fn stack_size() -> usize {
    let threads = std::thread::available_parallelism().map_or(1, usize::from) as u64 + 3;
    (address_space() / 3 / threads).clamp(32 << 20, 512 << 20) as usize
}

/// What `ulimit -v` and `ulimit -d` allow, as batch systems set them.
#[cfg(unix)]
pub fn address_space() -> u64 {
    let limits = [rlimit::Resource::AS, rlimit::Resource::DATA].map(rlimit::Resource::get_soft);
    limits.into_iter().flatten().fold(u64::MAX, u64::min)
}

#[cfg(not(unix))]
pub fn address_space() -> u64 {
    u64::MAX
}
