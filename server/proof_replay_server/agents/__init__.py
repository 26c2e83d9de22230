"""One adapter for each agent: its hook payload in, a neutral event and its reply out. No I/O."""
