"""What one server keeps for its handlers: the models on offer, their results, the room and the queue."""
