policy_sources = files('action.c', 'booking.c', 'choice.c', 'decide.c', 'plan.c', 'visit.c')
