package dev.roundtrip.git.cache;

import org.eclipse.jgit.lib.Config;
import org.eclipse.jgit.storage.file.FileBasedConfig;
import org.eclipse.jgit.storage.file.WindowCacheConfig;
import org.eclipse.jgit.util.FS;
import org.eclipse.jgit.util.SystemReader;
import org.jspecify.annotations.Nullable;

/** Hides the machine's Git configuration from JGit, where it could rewrite URLs, add headers or turn off TLS checks. */
final class IsolatedGitConfig extends SystemReader.Delegate {
    private IsolatedGitConfig(SystemReader machine) {
        super(machine);
    }

    static synchronized void install() {
        if (!(SystemReader.getInstance() instanceof IsolatedGitConfig)) {
            SystemReader.setInstance(new IsolatedGitConfig(SystemReader.getInstance()));
            // By default, checking or packing a cache reads each file of up to 50 MB into memory.
            WindowCacheConfig cache = new WindowCacheConfig();
            cache.setStreamFileThreshold(16 << 20);
            cache.setExposeStatsViaJmx(false);
            cache.install();
        }
    }

    @Override
    public FileBasedConfig openUserConfig(@Nullable Config parent, FS fs) {
        return new FixedConfig(fs);
    }

    @Override
    public FileBasedConfig openSystemConfig(@Nullable Config parent, FS fs) {
        return new FixedConfig(fs);
    }

    @Override
    public FileBasedConfig openJGitConfig(@Nullable Config parent, FS fs) {
        return new FixedConfig(fs);
    }

    /** Looking up the real name takes a DNS query, and only reflogs would use it. */
    @Override
    public String getHostname() {
        return "localhost";
    }

    private static final class FixedConfig extends FileBasedConfig {
        FixedConfig(FS fs) {
            super(null, null, fs);
        }

        /** Unless it is given a file system's clock resolution, JGit spends seconds measuring it. */
        @Override
        public @Nullable String getString(String section, @Nullable String subsection, String name) {
            return section.equals("filesystem") && name.equals("timestampResolution")
                    ? "20 milliseconds"
                    : super.getString(section, subsection, name);
        }

        @Override
        public void load() {}

        @Override
        public void save() {}

        @Override
        public boolean isOutdated() {
            return false;
        }
    }
}
