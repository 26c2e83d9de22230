"""What is on disk: the state folder, ignore rules, tree snapshots and the watcher."""
