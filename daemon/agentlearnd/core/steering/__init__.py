"""The rules for controlling agents, whatever their make and however they are reached."""
