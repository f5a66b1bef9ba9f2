//! How much memory the process has, and may have. All figures are in bytes.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

pub fn resident() -> u64 {
    memory_stats::memory_stats().map_or(0, |used| used.physical_mem as u64)
}

/// The most that has been resident, where the system tells.
pub fn peak() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(peak.trim().strip_suffix(" kB")?.parse::<u64>().ok()? << 10)
}

/// Four fifths of what the machine, or the container, has. Without a figure there is no limit.
pub fn default_limit() -> u64 {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let total = System::new_with_specifics(ram).map(|system| {
        system.cgroup_limits().map_or(system.total_memory(), |group| group.total_memory)
    });
    total.ok().filter(|&total| total > 0).map_or(u64::MAX, |total| total / 5 * 4)
}
