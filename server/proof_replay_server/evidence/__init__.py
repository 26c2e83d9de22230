"""Recordings in; test results and executed statements out."""
