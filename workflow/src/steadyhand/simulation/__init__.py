"""What tasks are built from and run with: fleets of episodes, PPO, the lander's shape."""
